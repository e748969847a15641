package io.streamhouse.catalog.table;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which columns make a table a metrics table, as its options name them.
 *
 * @param values each is a metric of its own name, unless a column has the name
 * @param labels each is a label of its own name
 * @param labelSet has more labels, as a JSON object
 */
public record MetricColumns(
        String time,
        List<String> values,
        @Nullable String name,
        List<String> labels,
        @Nullable String labelSet) {
    private static final String TIME = "metric_time";
    private static final String VALUE = "metric_value";
    private static final String NAME = "metric_name";
    private static final String LABELS = "metric_labels";
    private static final String LABEL_SET = "metric_label_set";

    public static final List<String> OPTIONS = List.of(TIME, VALUE, NAME, LABELS, LABEL_SET);

    private static final Set<DataType> TIMES = Set.of(Primitive.DATE, Primitive.TIMESTAMP, Primitive.TIMESTAMPTZ);
    private static final Set<DataType> NUMBERS = Set.of(
            Primitive.BOOLEAN,
            Primitive.SMALLINT,
            Primitive.INTEGER,
            Primitive.BIGINT,
            Primitive.REAL,
            Primitive.DOUBLE);

    /** Empty if the options declare none. */
    public static Optional<MetricColumns> of(Map<String, String> options) {
        if (OPTIONS.stream().noneMatch(options::containsKey)) {
            return Optional.empty();
        }
        List<String> values = list(options.get(VALUE));
        if (!options.containsKey(TIME) || values.isEmpty() || (options.containsKey(NAME) && values.size() > 1)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "A metrics table needs " + TIME + " and " + VALUE + ", and with " + NAME + " only one value",
                    "Write (metric_time = 'at', metric_value = 'celsius', metric_labels = 'city, sensor'), or set them all to 'default'.");
        }
        return Optional.of(new MetricColumns(
                options.get(TIME), values, options.get(NAME), list(options.get(LABELS)), options.get(LABEL_SET)));
    }

    private static List<String> list(@Nullable String names) {
        return names == null || names.isBlank()
                ? List.of()
                : Stream.of(names.split(",", -1)).map(String::strip).toList();
    }

    public Map<String, String> options() {
        Map<String, String> options = new HashMap<>(Map.of(TIME, time, VALUE, String.join(", ", values)));
        options.compute(NAME, (option, none) -> name);
        options.compute(LABELS, (option, none) -> labels.isEmpty() ? null : String.join(", ", labels));
        options.compute(LABEL_SET, (option, none) -> labelSet);
        return options;
    }

    /** The same, spelt as the table spells them. Fails unless it has them all, with types that will do. */
    public MetricColumns in(TableName table, TableSchema schema) {
        Predicate<DataType> number = type -> NUMBERS.contains(type) || type instanceof DataType.Decimal;
        Predicate<DataType> single = type -> !(type instanceof DataType.ListOf);
        return new MetricColumns(
                find(table, schema, TIME, time, TIMES::contains, "dates or timestamps"),
                values.stream()
                        .map(each -> find(table, schema, VALUE, each, number, "numbers"))
                        .distinct()
                        .toList(),
                name == null ? null : find(table, schema, NAME, name, single, "single values"),
                labels.stream()
                        .map(each -> find(table, schema, LABELS, each, single, "single values"))
                        .distinct()
                        .toList(),
                labelSet == null ? null : find(table, schema, LABEL_SET, labelSet, Primitive.VARCHAR::equals, "text"));
    }

    private static String find(
            TableName table, TableSchema schema, String option, String name, Predicate<DataType> fits, String kind) {
        return schema.visibleColumns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name) && fits.test(column.type()))
                .map(Column::name)
                .findAny()
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        option + " names " + name + ", which is no column of " + kind + " in " + table,
                        "DESCRIBE lists the table's columns, and ALTER TABLE ... SET changes the option."));
    }
}
