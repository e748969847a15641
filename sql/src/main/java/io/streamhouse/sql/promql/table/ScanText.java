package io.streamhouse.sql.promql.table;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.MetricColumns;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.promql.series.LabelMatcher;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The SQL that reads a metrics table. Its conditions let through all that the matchers do. Of samples, they let through no more where SQL can say the same.
 * Each row has the number of its part, the metric's name, the label set, and then each label.
 *
 * @param zoned whether the time is a {@code TIMESTAMPTZ}
 */
record ScanText(TableReference table, MetricColumns columns, boolean zoned) {
    static final String TOO_MANY = "too many samples for PromQL";

    /** What DuckDB's RE2 is sure to take as RE2/J does. */
    private static final Pattern PLAIN_REGEX =
            Pattern.compile("(?:[^\\\\{(]|\\((?!\\?)|\\(\\?:|\\\\[dwsDWS.+*?()|\\[\\]{}^$/-])*+");

    private static final int LONGEST_REGEX = 4_096;

    /** What one selection takes from one column of values. */
    record Part(int selection, Selection wanted, String value) {}

    /** Those that the metric's name does not rule out. */
    List<Part> parts(List<Selection> selections) {
        List<Part> parts = new ArrayList<>();
        for (int index = 0; index < selections.size(); index++) {
            for (String value : columns.values()) {
                if (columns.name() != null
                        || selections.get(index).matchers().stream()
                                .allMatch(each -> !each.label().equals(Labels.NAME) || each.matches(value))) {
                    parts.add(new Part(index, selections.get(index), value));
                }
            }
        }
        return parts;
    }

    /** One row for each series, which ends with its count of samples, their times in microseconds, and their values. */
    String samples(List<Part> parts, long limit) {
        return union(parts, (index, part) -> {
            String select =
                    "SELECT " + series(index, part, true) + ", count(*), list(epoch_us(" + SqlText.name(columns.time())
                            + ")), list(CAST(" + SqlText.name(part.value()) + " AS DOUBLE))" + from();
            // Counting is cheap beside gathering, so a query that is too large fails before it has taken any memory.
            String guard = " AND (SELECT CASE WHEN %s > " + limit + " THEN error('" + TOO_MANY + "') ELSE true END";
            String onSets = onSets(part);
            if (onSets.isEmpty()) {
                return select + where(part) + guard.formatted("count(*)") + from() + where(part) + ") GROUP BY ALL";
            }
            String set = SqlText.name(requireNonNull(columns.labelSet()));
            return "(WITH sets AS MATERIALIZED (SELECT any_value(" + set + ") AS \"set$\", count(*) AS \"count$\""
                    + from() + where(part)
                    + " GROUP BY " + set + " HAVING " + onSets + ") " + select + " AS samples SEMI JOIN sets ON " + set
                    + " IS NOT DISTINCT FROM \"set$\"" + where(part) + guard.formatted("sum(\"count$\")")
                    + " FROM sets) GROUP BY ALL)";
        });
    }

    /** Each label set is parsed once. DuckDB would move a condition on the column itself down to each of its rows. */
    private String onSets(Part part) {
        String set = columns.labelSet();
        return set == null
                ? ""
                : matchers(part)
                        .filter(each -> !isColumn(each.label()))
                        .flatMap(each -> condition(
                                each,
                                "json_extract_string(any_value(" + SqlText.name(set) + "), "
                                        + SqlText.string("/"
                                                + each.label()
                                                        .replace("~", "~0")
                                                        .replace("/", "~1")) + ")"))
                        .collect(Collectors.joining(" AND "));
    }

    private boolean isColumn(String label) {
        return label.equals(Labels.NAME) || columns.labels().contains(label);
    }

    /** The driver cannot pass on a NUL, nor half of a character. */
    private static Stream<LabelMatcher> matchers(Part part) {
        return part.wanted().matchers().stream()
                .filter(each -> (each.label() + " " + each.value())
                        .codePoints()
                        .noneMatch(point -> point == 0 || Character.getType(point) == Character.SURROGATE));
    }

    /** One row for each series, or without labels, for each name. */
    String series(List<Part> parts, boolean withLabels) {
        return union(
                parts, (index, part) -> "SELECT DISTINCT " + series(index, part, withLabels) + from() + where(part));
    }

    private String union(List<Part> parts, BiFunction<Integer, Part, String> query) {
        // Even if no name can match, the catalog is asked whether the table may be read.
        return parts.isEmpty()
                ? "SELECT 1" + from() + " WHERE false"
                : IntStream.range(0, parts.size())
                        .mapToObj(index -> query.apply(index, parts.get(index)))
                        .collect(Collectors.joining(" UNION ALL "));
    }

    private String series(int index, Part part, boolean withLabels) {
        String name = columns.name() == null
                ? SqlText.string(part.value())
                : matchers(part)
                        .filter(each -> each.label().equals(Labels.NAME) && each.isEquality())
                        .map(each -> SqlText.string(each.value()))
                        .findAny()
                        .orElse(text(columns.name()));
        Stream<String> labels = Stream.concat(Stream.of(columns.labelSet()), columns.labels().stream())
                .map(column -> column == null || !withLabels ? "CAST(NULL AS VARCHAR)" : text(column));
        return index + ", " + name + ", " + labels.collect(Collectors.joining(", "));
    }

    private String from() {
        return " FROM " + SqlText.name(table.schema(), table.table());
    }

    private String where(Part part) {
        String time = SqlText.name(columns.time());
        StringJoiner conditions = new StringJoiner(" AND ", " WHERE ", "")
                .add(time + " >= " + time(part.wanted().after() + 1))
                .add(time + " < " + time(part.wanted().upTo() + 1));
        matchers(part).flatMap(this::conditions).forEach(conditions::add);
        return conditions.toString();
    }

    private String time(long millis) {
        return (zoned ? "make_timestamptz(" : "make_timestamp(") + "CAST("
                + Math.max(Samples.EARLIEST, Math.min(Samples.LATEST, millis)) * 1000 + " AS BIGINT))";
    }

    private Stream<String> conditions(LabelMatcher matcher) {
        String label = matcher.label();
        if (isColumn(label)) {
            String column = label.equals(Labels.NAME) ? columns.name() : label;
            return column == null ? Stream.empty() : condition(matcher, text(column));
        }
        if (columns.labelSet() == null) {
            return matcher.matches("") ? Stream.empty() : Stream.of("false");
        }
        String set = SqlText.name(columns.labelSet());
        // A value stands in the JSON as it is, unless something is escaped.
        return matcher.isEquality() && !matcher.value().isEmpty()
                ? Stream.of("(contains(" + set + ", " + SqlText.string(matcher.value()) + ") OR contains(" + set
                        + ", '\\'))")
                : Stream.empty();
    }

    private static Stream<String> condition(LabelMatcher matcher, String label) {
        Set<String> choices = matcher.choices();
        // Without coalesce, a condition on a column reaches the files' statistics.
        String value = matcher.matches("") ? "coalesce(" + label + ", '')" : label;
        String not = matcher.isNegated() ? "NOT " : "";
        if (choices != null) {
            return Stream.of(not
                    + value
                    + choices.stream().map(SqlText::string).collect(Collectors.joining(", ", " IN (", ")")));
        }
        boolean plain = matcher.value().length() <= LONGEST_REGEX
                && PLAIN_REGEX.matcher(matcher.value()).matches();
        return plain && !(matcher.value().equals(".*") && !matcher.isNegated())
                ? Stream.of(not + "regexp_full_match(" + value + ", " + SqlText.string(matcher.value()) + ", 's')")
                : Stream.empty();
    }

    private static String text(String column) {
        return "CAST(" + SqlText.name(column) + " AS VARCHAR)";
    }
}
