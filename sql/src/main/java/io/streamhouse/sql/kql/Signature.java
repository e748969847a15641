package io.streamhouse.sql.kql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One form of a function, from a line such as {@code substring(text, long, long = NULL) string: SQL}. The SQL is a
 * {@link Template}, in which {@code $*} is all the arguments of a last parameter that ends in {@code ...}. Beside KQL's types there are:
 *
 * <ul>
 *   <li>{@code any}; and {@code same}, the type that all such arguments have in common
 *   <li>{@code text} and {@code json}: any value, as a string or as dynamic. As a result, {@code text} makes NULL empty.
 *   <li>{@code array} and {@code bag}: a dynamic value as a list or a map of JSON, or NULL if it is none
 *   <li>{@code 'day/hour'}: a string literal that is one of those words, in any letter case
 * </ul>
 */
record Signature(List<String> names, List<Parameter> parameters, boolean repeats, String result, String template) {
    /** The fallback is SQL. */
    record Parameter(String kind, @Nullable String fallback) {}

    static final int NO_FIT = 1_000_000;

    private static final Pattern LINE = Pattern.compile("([^(]+)\\((.*?)(\\.\\.\\.)?\\) (\\w+): (.*)");
    private static final Map<String, Type> KINDS =
            Map.of("text", Type.STRING, "json", Type.DYNAMIC, "array", Type.DYNAMIC, "bag", Type.DYNAMIC);

    static Signature parse(String line) {
        Matcher parts = LINE.matcher(line);
        if (!parts.matches()) {
            throw new IllegalArgumentException("not a signature: " + line);
        }
        List<Parameter> parameters = Stream.of(parts.group(2).split(", "))
                .filter(each -> !each.isEmpty())
                .map(each -> each.split(" = ", 2))
                .map(each -> new Parameter(each[0], each.length > 1 ? each[1] : null))
                .toList();
        return new Signature(
                List.of(parts.group(1).split(" ")), parameters, parts.group(3) != null, parts.group(4), parts.group(5));
    }

    /** How far the arguments are from the parameters' own types. */
    int distance(List<Value> arguments) {
        long required =
                parameters.stream().filter(each -> each.fallback() == null).count();
        if (arguments.size() < required || (arguments.size() > parameters.size() && !repeats)) {
            return NO_FIT;
        }
        int distance = 0;
        for (int index = 0; index < arguments.size() && distance < NO_FIT; index++) {
            distance += distance(kind(index), arguments.get(index));
        }
        return distance;
    }

    private static int distance(String kind, Value argument) {
        Type given = argument.type();
        if (kind.startsWith("'")) {
            return argument.constant() instanceof String word
                            && List.of(kind.replace("'", "").split("/")).contains(word.toLowerCase(Locale.ROOT))
                    ? 0
                    : NO_FIT;
        }
        return switch (kind) {
            case "any", "same" -> 5;
            case "text", "json" -> given == KINDS.get(kind) ? 0 : 5;
            case "array", "bag" -> given == Type.DYNAMIC ? 0 : NO_FIT;
            default -> {
                Type wanted = Type.named(kind);
                yield given.widensTo(wanted)
                        ? wanted.compareTo(given)
                        : given != Type.DYNAMIC ? NO_FIT : wanted == Type.REAL ? 6 : 10;
            }
        };
    }

    /** The call, where {@code fill} puts converted arguments into a template. */
    Value apply(List<Value> arguments, Filling fill) {
        List<Value> alike = IntStream.range(0, arguments.size())
                .filter(index -> kind(index).equals("same"))
                .mapToObj(arguments::get)
                .toList();
        Type common = alike.isEmpty() ? Type.DYNAMIC : Conversions.common(alike);
        List<Value> converted = new ArrayList<>();
        for (int index = 0; index < Math.max(arguments.size(), parameters.size()); index++) {
            converted.add(
                    index < arguments.size()
                            ? convert(kind(index), arguments.get(index), common)
                            : Value.literal(
                                    Type.DYNAMIC, "(" + parameters.get(index).fallback() + ")", null));
        }
        String body = template.replace("$*", Template.places(parameters.size(), converted.size(), ", "));
        Type type = result.equals("same") ? common : type(result);
        return fill.fill(
                type,
                switch (result) {
                    case "int", "long", "real", "timespan", "datetime" ->
                        body.startsWith("count(") ? body : "CAST(" + body + " AS " + type.sql + ")";
                    case "text" -> "coalesce(" + body + ", '')";
                    case "array", "bag" -> "to_json(" + body + ")";
                    default -> body;
                },
                converted);
    }

    interface Filling {
        Value fill(Type type, String template, List<Value> arguments);
    }

    static Type type(String kind) {
        Type special = KINDS.get(kind);
        return special == null ? Type.named(kind) : special;
    }

    private static Value convert(String kind, Value argument, Type common) {
        return switch (kind) {
            case "any" -> argument;
            case "same" -> Conversions.to(common, argument);
            case "array" -> Conversions.elements(argument);
            case "bag" -> Conversions.entries(argument);
            default -> kind.startsWith("'") ? argument : Conversions.to(type(kind), argument);
        };
    }

    private String kind(int index) {
        return parameters.get(Math.min(index, parameters.size() - 1)).kind();
    }

    /** For a hint. */
    String shown() {
        return parameters.stream()
                .map(each -> (each.fallback() == null ? "%s" : "[%s]")
                        .formatted(each.kind().replaceFirst("^(text|json|same)$", "any")))
                .collect(Collectors.joining(", ", "(", repeats ? ", ...)" : ")"));
    }
}
