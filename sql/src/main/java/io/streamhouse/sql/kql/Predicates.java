package io.streamhouse.sql.kql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Comparisons, with Kusto's rules for null, empty strings, NaN and terms. */
final class Predicates {
    private static final List<String> TEXT_TESTS =
            List.of("has", "hasprefix", "hassuffix", "contains", "startswith", "endswith");

    static final String MATCHES = "regexp_matches($1, $2)";

    private Predicates() {}

    static Set<String> words() {
        Set<String> words = new TreeSet<>(List.of(
                "and", "or", "between", "!between", "in", "!in", "in~", "!in~", "has_any", "has_all", "matches regex"));
        TEXT_TESTS.forEach(test -> words.addAll(List.of(test, test + "_cs", "!" + test, "!" + test + "_cs")));
        return words;
    }

    static Value not(Value condition) {
        return Value.of(Type.BOOL, "NOT $1", condition);
    }

    /** The word is AND or OR. */
    static Value joined(String word, List<Value> operands) {
        List<Value> all = operands.stream()
                .map(each -> Conversions.require(Type.BOOL, each))
                .toList();
        if (all.size() == 1) {
            return all.get(0);
        }
        String template = Template.places(1, all.size(), " " + word + " ");
        return Value.of(Type.BOOL, template, all)
                .filteringBy("("
                        + Template.plainly(
                                template, all.stream().map(Value::condition).toList()) + ")");
    }

    static Value binary(String sign, Value left, Value right) {
        return switch (sign) {
            case "==" -> equal(left, right);
            case "!=", "<>" -> not(equal(left, right));
            case "<", "<=" -> greater(sign.replace('<', '>'), right, left);
            case ">", ">=" -> greater(sign, left, right);
            case "=~" -> search("lower($1) = lower($2)", left, right);
            default ->
                sign.startsWith("!")
                        ? not(binary(sign.equals("!~") ? "=~" : sign.substring(1), left, right))
                        : word(sign, left, right);
        };
    }

    private static Value word(String word, Value left, Value right) {
        String test = word.replace("_cs", "");
        boolean anyCase = test.equals(word);
        if (test.startsWith("has")) {
            Value pattern = Terms.of(word).pattern(Conversions.to(Type.STRING, right));
            return text(MATCHES, left, pattern)
                    .filteringBy(
                            text(MATCHES, isStoredAs(Column.NULLABLE_TEXT, left) ? stored(left, right) : left, pattern)
                                    .sql());
        }
        return search(test.replace("swith", "s_with") + (anyCase ? "(lower($1), lower($2))" : "($1, $2)"), left, right);
    }

    /** For a test that an empty string fails unless the needle is empty too, so that NULL can stand for it in a filter. */
    private static Value search(String template, Value left, Value right) {
        Value test = text(template, left, right);
        return isStoredAs(Column.NULLABLE_TEXT, left)
                ? test.filteringBy(text(template, stored(left, right), right).sql())
                : test;
    }

    static Value text(String template, Value left, Value right) {
        return Value.of(Type.BOOL, template, Conversions.to(Type.STRING, left), Conversions.to(Type.STRING, right));
    }

    /** Null only if both sides are. */
    private static Value equal(Value left, Value right) {
        List<Value> sides = alike(left, right);
        Value plain = Value.of(Type.BOOL, "$1 = $2" + unlessNan(sides), sides);
        String template = left.constant() == null
                        && right.constant() == null
                        && sides.get(0).type() != Type.STRING
                ? "CASE WHEN $1 IS NOT NULL OR $2 IS NOT NULL THEN coalesce($1 = $2" + unlessNan(sides) + ", false) END"
                : "coalesce($1 = $2" + unlessNan(sides) + ", false)";
        return Value.of(Type.BOOL, template, sides).filteringBy(plain.sql());
    }

    private static Value greater(String sign, Value left, Value right) {
        List<Value> sides = alike(left, right);
        if (sides.get(0).type() == Type.STRING) {
            throw Problem.invalid("strings cannot be compared with < or >", "Use strcmp(), or convert them.");
        }
        return Value.of(Type.BOOL, "$1 " + sign + " $2" + unlessNan(sides), sides);
    }

    /** In DuckDB, NaN equals itself and is greater than all else. */
    private static String unlessNan(List<Value> sides) {
        Value first = sides.get(0);
        return first.type() != Type.REAL || (first.constant() instanceof Double known && !known.isNaN())
                ? ""
                : " AND NOT isnan($1)";
    }

    /** Both sides in types that DuckDB compares rightly, and a table's column as it is stored where that gives the same. */
    private static List<Value> alike(Value left, Value right) {
        if (left.type() == Type.DYNAMIC && right.type() == Type.DYNAMIC) {
            throw Problem.invalid(
                    "two dynamic values cannot be compared", "Convert one, as with tostring() or tolong().");
        }
        Value first = towards(right.type(), left);
        Value second = towards(first.type(), right);
        Conversions.common(List.of(first, second));
        return List.of(stored(first, second), stored(second, first));
    }

    private static Value towards(Type other, Value value) {
        if (value.type() == Type.DYNAMIC) {
            return Conversions.to(other.isNumber() ? Type.REAL : other, value);
        }
        boolean converts = (value.type() == Type.STRING && (other == Type.GUID || other == Type.DATETIME))
                || (value.type() == Type.BOOL && other.isNumber());
        return converts ? Conversions.to(other, value) : value;
    }

    private static Value stored(Value value, Value other) {
        if (isStoredAs(Column.ZONED, value) && other.fixed()) {
            return Value.varying(value.type(), requireNonNull(value.column()).id());
        }
        if (isStoredAs(Column.ZONED, other) && value.fixed()) {
            return value.constant() instanceof LocalDateTime time
                    ? Value.literal(value.type(), "'" + time.toInstant(ZoneOffset.UTC) + "'", time)
                    : Value.of(value.type(), "CAST($1 AS TIMESTAMPTZ)", value);
        }
        if (isStoredAs(Column.NULLABLE_TEXT, value) && other.constant() instanceof String text && !text.isEmpty()) {
            return Value.varying(value.type(), requireNonNull(value.column()).id());
        }
        // A lookup by key is known by its bare literal.
        if (value.constant() instanceof Long || value.constant() instanceof UUID) {
            String bare =
                    value.constant() instanceof Long ? "(" + value.constant() + ")" : "'" + value.constant() + "'";
            return Value.literal(value.type(), bare, value.constant());
        }
        return value;
    }

    private static boolean isStoredAs(String reading, Value value) {
        return value.column() != null && value.column().reading().equals(reading);
    }

    static Value between(Value subject, Value low, Value high) {
        Value end = low.type() == Type.DATETIME && high.type() == Type.TIMESPAN ? later(low, high) : high;
        if (!Template.isVolatile(subject.sql())) {
            return joined("AND", List.of(greater(">=", subject, low), greater(">=", end, subject)));
        }
        return Value.of(
                Type.BOOL,
                between(place(1, subject), place(2, low), place(3, end)).sql(),
                subject,
                low,
                end);
    }

    private static Value later(Value time, Value span) {
        if (time.constant() instanceof LocalDateTime start && span.constant() instanceof Long ticks) {
            LocalDateTime end = start.plus(ticks / 10, ChronoUnit.MICROS);
            if (end.getYear() >= 1 && end.getYear() <= 9999) {
                return Literals.of(Type.DATETIME, end);
            }
        }
        return Registry.call("+", time, span);
    }

    /** For {@code in}, {@code in~}, {@code has_any} and {@code has_all}. A dynamic array stands for its elements. */
    static Value among(String word, Value subject, List<Value> items) {
        String sign = word.equals("in") ? "==" : word.equals("in~") ? "=~" : "has";
        boolean all = word.equals("has_all");
        List<Value> scalars = new ArrayList<>();
        List<Value> tests = new ArrayList<>();
        for (Value item : items) {
            if (item.constant() instanceof JsonNode literal) {
                flatten(literal, scalars);
            } else if (item.type() == Type.DYNAMIC) {
                Value known = subject.type() == Type.DYNAMIC ? Conversions.to(Type.STRING, subject) : subject;
                String each = binary(sign, place(1, known), Value.varying(Type.DYNAMIC, "e$"))
                        .sql();
                String list =
                        "list_transform(CASE WHEN json_type($2) = 'ARRAY' THEN CAST(json_extract($2, '$[*]') AS JSON[]) ELSE [$2] END, lambda e$: "
                                + each + ")";
                tests.add(Value.of(
                        Type.BOOL,
                        "coalesce(list_bool_" + (all ? "and(" : "or(") + list + "), " + all + ")",
                        known,
                        item));
            } else {
                scalars.add(item);
            }
        }
        if (!sign.equals("has")
                && !scalars.isEmpty()
                && scalars.stream().allMatch(each -> each.type() != Type.DYNAMIC)) {
            tests.add(in(sign, subject, scalars));
        } else if (word.equals("has_any")
                && !scalars.isEmpty()
                && scalars.stream().allMatch(each -> each.constant() instanceof String)) {
            tests.add(text(
                    MATCHES,
                    subject,
                    Terms.of("has")
                            .anyOf(scalars.stream()
                                    .map(each -> each.literalText("a term"))
                                    .toList())));
        } else {
            long length = subject.sql().length();
            Translator.requireShort(length * scalars.size());
            scalars.forEach(each -> tests.add(binary(sign, subject, each)));
        }
        return tests.isEmpty() ? Value.of(Type.BOOL, Boolean.toString(all)) : joined(all ? "AND" : "OR", tests);
    }

    private static Value in(String sign, Value subject, List<Value> items) {
        UnaryOperator<Value> form = each -> sign.equals("==") ? each : Registry.call("tolower", each);
        Value first = towards(form.apply(items.get(0)).type(), form.apply(subject));
        List<Value> all = new ArrayList<>(List.of(first));
        items.forEach(each -> all.add(towards(first.type(), form.apply(each))));
        Conversions.common(all);
        if (first.type() == Type.STRING
                && items.stream().allMatch(each -> each.constant() instanceof String text && !text.isEmpty())) {
            all.set(0, stored(first, items.get(0)));
        }
        return definite(
                Value.of(Type.BOOL, "$1 IN (" + Template.places(2, all.size(), ", ") + ")" + unlessNan(all), all));
    }

    /** Among the first column of a table. */
    static Value in(String word, Value subject, Rows table) {
        Rows open = table.settled();
        Value first = open.columns().get(0).value();
        List<Value> sides = word.equals("in")
                ? alike(subject, Value.varying(first.type(), first.sql()))
                : List.of(Registry.call("tolower", subject), Registry.call("tolower", first));

        return definite(Value.varying(
                Type.BOOL,
                "(" + sides.get(0).sql() + " IN (SELECT " + sides.get(1).sql() + " FROM " + open.subquery() + "))"));
    }

    private static Value definite(Value test) {
        return Value.of(Type.BOOL, "coalesce($1, false)", test).filteringBy(test.sql());
    }

    private static void flatten(JsonNode json, List<Value> into) {
        if (json.isArray()) {
            json.forEach(element -> flatten(element, into));
        } else {
            into.add(Literals.element(json));
        }
    }

    /** Stands for a value while a template is made. */
    private static Value place(int number, Value value) {
        return Value.varying(value.type(), "$" + number);
    }
}
