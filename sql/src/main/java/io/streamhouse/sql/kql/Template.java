package io.streamhouse.sql.kql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * SQL of our own in which {@code $1}, {@code $2} and so on stand for arguments. It holds no text of the user's. Its lambdas'
 * parameters end in {@code $}, as no column's id does.
 */
final class Template {
    private static final Pattern PLACE = Pattern.compile("\\$(\\d+)");
    private static final int LONGEST_REPEATED = 400;

    private Template() {}

    static boolean isVolatile(String sql) {
        return sql.contains("random()") || sql.contains("uuid()");
    }

    /**
     * An argument is computed once, and named, if repeating it would give two random values or double the text at each level, or if
     * it is a subquery, which a lambda cannot hold.
     */
    static String fill(String template, List<Value> arguments) {
        int[] uses = new int[arguments.size()];
        PLACE.matcher(template).results().forEach(place -> uses[Integer.parseInt(place.group(1)) - 1]++);
        boolean hasLambda = template.contains("lambda ");
        IntPredicate awkward = index -> {
            String sql = arguments.get(index).sql();
            return (uses[index] > 1 && sql.length() > LONGEST_REPEATED)
                    || ((uses[index] > 1 || hasLambda) && isVolatile(sql))
                    || (hasLambda && sql.contains("(SELECT "));
        };
        List<String> texts = new ArrayList<>(arguments.stream().map(Value::sql).toList());
        if (IntStream.range(0, uses.length).noneMatch(awkward)) {
            return plainly(template, texts);
        }
        List<String> fields = new ArrayList<>();
        for (int index = 0; index < uses.length; index++) {
            if (awkward.test(index)
                    || !arguments.get(index).fixed()
                    || texts.get(index).contains("(SELECT ")) {
                fields.add("v" + index + " := " + texts.set(index, "struct_extract(a$, 'v" + index + "')"));
            }
        }
        return "list_transform([struct_pack(" + String.join(", ", fields) + ")], lambda a$: " + plainly(template, texts)
                + ")[1]";
    }

    static String plainly(String template, List<String> texts) {
        StringBuilder filled = new StringBuilder();
        Matcher place = PLACE.matcher(template);
        while (place.find()) {
            place.appendReplacement(filled, "");
            Translator.requireShort(filled.append(texts.get(Integer.parseInt(place.group(1)) - 1))
                    .length());
        }
        return place.appendTail(filled).toString();
    }

    /** The places from the first to the last, with the separator between them. */
    static String places(int first, int last, String separator) {
        return IntStream.rangeClosed(first, last).mapToObj(place -> "$" + place).collect(Collectors.joining(separator));
    }
}
