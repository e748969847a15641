package io.streamhouse.sql.kql;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.streamhouse.sql.kql.grammar.KqlParser.ParseContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PartContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What takes text apart with the groups of a regular expression: {@code extract}, {@code extract_all} and {@code parse}. */
final class Patterns {
    /** An escape, a class, or the start of a capturing group with its name. */
    private static final Pattern PIECE = Pattern.compile(
            "\\\\.|\\[\\^?+]?+(?:\\[:\\w++:]|\\\\.|[^]\\\\])*+]?|(\\((?:\\?P?<(\\w++)>|(?!\\?)))", Pattern.DOTALL);

    private static final int LONGEST_PATTERN = 10_000;

    private Patterns() {}

    static Value extract(List<Value> arguments) {
        String pattern = Calls.counted(arguments, 3, 4).get(0).literalText("a regular expression");
        long group = arguments.get(1).literalNumber("a group's number");
        Value found = Value.of(
                Type.STRING,
                "regexp_extract($1, $2, 1)",
                Conversions.to(Type.STRING, arguments.get(2)),
                Value.of(withOnly(pattern, group)));
        return arguments.size() > 3 ? Conversions.to(Literals.type(arguments.get(3)), found) : found;
    }

    static Value extractAll(List<Value> arguments) {
        String pattern = Calls.counted(arguments, 2, 3).get(0).literalText("a regular expression");
        List<String> names = groupNames(pattern);
        List<Long> groups = new ArrayList<>();
        if (arguments.size() == 2) {
            LongStream.rangeClosed(1, names.size()).forEach(groups::add);
        } else if (arguments.get(1).constant() instanceof ArrayNode chosen) {
            chosen.forEach(each -> groups.add(
                    each.isTextual() && !names.contains(each.asText())
                            ? -1
                            : each.isTextual() ? names.indexOf(each.asText()) + 1 : each.asLong()));
        }
        if (groups.isEmpty() || groups.size() > 16) {
            throw Problem.invalid(
                    "extract_all needs 1 to 16 groups",
                    "Put brackets around what to extract, and choose among them with a dynamic literal.");
        }
        List<Value> lists = groups.stream()
                .map(group -> Value.of(
                        Type.DYNAMIC,
                        "list_transform(regexp_extract_all($1, $2, 1), lambda x$: coalesce(x$, ''))",
                        Conversions.to(Type.STRING, arguments.get(arguments.size() - 1)),
                        Value.of(withOnly(pattern, group))))
                .toList();
        String matches = lists.size() == 1
                ? "$1"
                : "list_transform($1, lambda x$, i$: [" + Template.places(1, lists.size(), "[i$], ") + "[i$]])";
        return Value.of(Type.DYNAMIC, "CASE WHEN len($1) > 0 THEN to_json(" + matches + ") END", lists);
    }

    static Rows parse(Scope outer, Rows input, ParseContext parse) {
        Map<String, String> options = Syntax.options(parse.option(), "kind", "flags");
        String kind = Syntax.choice(options, "kind", "simple", "regex", "relaxed");
        String flags = options.getOrDefault("flags", "");
        if (!flags.matches(kind.equals("regex") ? "[imsU]*" : "")) {
            throw Problem.invalid("these flags are not valid", "With kind=regex, the flags are i, m, s and U.");
        }
        Stage stage = new Stage(outer.translator(), input);
        Value text = stage.hoist(
                Type.STRING,
                Conversions.to(Type.STRING, outer.on(stage).value(parse.expression()))
                        .sql());
        List<PartContext> parts = parse.part();
        List<PartContext> fields =
                parts.stream().filter(part -> part.name() != null).toList();
        StringBuilder pattern = new StringBuilder(kind.equals("regex") ? "(?" + flags + ":" : "(?s:^");
        for (int index = 0; index < parts.size(); index++) {
            pattern.append(piece(kind, parts.get(index), index + 1 < parts.size() ? parts.get(index + 1) : null));
        }
        Value regex = Value.of(pattern + end(kind, parts.get(parts.size() - 1)) + ")");
        Rows.requireFew(fields.size());
        String names = IntStream.range(0, fields.size())
                .mapToObj(index -> "'g" + index + "'")
                .toList()
                .toString();
        String groups = fields.isEmpty()
                ? ""
                : stage.hoist(Type.DYNAMIC, "regexp_extract(" + text.sql() + ", " + regex.sql() + ", " + names + ")")
                        .sql();
        List<Value> values = IntStream.range(0, fields.size())
                .mapToObj(index -> Conversions.to(
                        type(fields.get(index)),
                        Value.varying(Type.STRING, "coalesce(struct_extract(" + groups + ", 'g" + index + "'), '')")))
                .toList();
        String converted = values.stream()
                .filter(value -> value.type() != Type.STRING && !kind.equals("relaxed"))
                .map(value -> value.sql() + " IS NOT NULL")
                .collect(Collectors.joining(" AND "));
        Value whole = stage.hoist(Type.BOOL, converted.isEmpty() ? "true" : converted);
        List<Column> added = IntStream.range(0, fields.size())
                .mapToObj(index -> stage.add(
                        Syntax.name(fields.get(index).name()),
                        Registry.call(
                                "iff",
                                whole,
                                values.get(index),
                                Value.absent(values.get(index).type()))))
                .toList();
        List<Column> columns = Projections.extended(stage.input().columns(), added);
        if (parse.start.getText().equals("parse")) {
            return stage.result(columns);
        }
        return stage.settled()
                .where(whole.sql() + " AND regexp_matches(" + text.sql() + ", " + regex.sql() + ")")
                .with(columns.stream().map(Column::settled).toList());
    }

    /** Only a regular expression, or a time, may leave some text after it. */
    private static String end(String kind, PartContext last) {
        if (kind.equals("regex") || type(last) == Type.DATETIME) {
            return "";
        }
        return last.name() == null ? "$" : "\\s*$";
    }

    private static Type type(PartContext field) {
        return field.type() == null ? Type.STRING : Type.named(field.type().getText());
    }

    private static String piece(String kind, PartContext part, @Nullable PartContext next) {
        if (part.STRING() != null) {
            String text = Literals.string(part.STRING());
            return kind.equals("regex") ? "(?:" + withOnly(text, -2) + ")" : Terms.escaped(text);
        }
        if (part.name() == null) {
            return ".*?";
        }
        boolean delimited = next != null && next.STRING() != null;
        String anything = delimited && !kind.equals("regex") ? "(.*?)" : "(.*)";
        if (type(part) == Type.STRING && next != null && !delimited) {
            throw Problem.syntax("a string column must be last, or have a string after it")
                    .at(next.start);
        }
        if (kind.equals("relaxed") && (delimited || next == null)) {
            return anything;
        }
        String typed =
                switch (type(part)) {
                    case INT, LONG -> "((?-U)\\s*[-+]?\\d+)";
                    case REAL, DECIMAL -> "((?-U)\\s*[-+]?(?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:[eE][-+]?\\d+)?)";
                    case BOOL -> "((?i)true|false|\\d)";
                    case GUID -> "([[:xdigit:]-]{36})";
                    case DATETIME ->
                        delimited && !kind.equals("regex")
                                ? "((?-U).*?)"
                                : "((?-U)[\\d/-]+(?:[T ][\\d:.]+(?:Z|[-+]\\d\\d:\\d\\d)?)?)";
                    case TIMESPAN -> "((?-U)-?[\\d.:]+[a-z]*)";
                    case STRING, DYNAMIC -> anything;
                };
        return kind.equals("relaxed") ? typed + "?" : typed;
    }

    private static List<String> groupNames(String pattern) {
        if (pattern.length() > LONGEST_PATTERN) {
            throw Problem.tooLarge("a regular expression has more than " + LONGEST_PATTERN + " characters");
        }
        return PIECE.matcher(pattern)
                .results()
                .filter(piece -> piece.group(1) != null)
                .map(piece -> requireNonNullElse(piece.group(2), ""))
                .toList();
    }

    /** The same pattern with that group as its only one, since DuckDB reaches no further than the ninth. With -2 it has none. */
    private static String withOnly(String pattern, long group) {
        if (group > groupNames(pattern).size() || group == -1 || group < -2) {
            throw Problem.invalid(
                    "the regular expression has no such group", "Groups count from 1, and 0 is the whole match.");
        }
        AtomicLong number = new AtomicLong();
        String rewritten = PIECE.matcher(pattern)
                .replaceAll(piece -> piece.group(1) == null ? "$0" : number.incrementAndGet() == group ? "(" : "(?:");
        return group == 0 ? "(" + rewritten + ")" : rewritten;
    }
}
