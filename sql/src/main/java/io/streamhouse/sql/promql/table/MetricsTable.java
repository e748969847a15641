package io.streamhouse.sql.promql.table;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.MetricColumns;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sql.promql.series.Budget;
import io.streamhouse.sql.promql.series.LabelMatcher;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Selection;
import io.streamhouse.sql.promql.series.Series;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A metrics table as one session sees it. Each call is one SQL query, and so of one cut. */
public final class MetricsTable {
    /** Where a table is that is named without a schema. */
    public static final String USUAL_SCHEMA = "metrics";

    public static final int MOST_SELECTORS = 200;
    private static final int FIRST_LABEL = 4;

    private final ScanText text;
    private final Scanner scanner;
    private final Budget budget;

    public MetricsTable(
            ReadCatalog catalog, Session session, TableReference reference, Scanner scanner, Budget budget) {
        this.scanner = scanner;
        this.budget = budget;
        TableReference full = qualified(reference);
        Table table = catalog.table(session, full);
        MetricColumns declared = declared(catalog, table);
        Generation generation = table.generation();
        if (generation == null) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_READY, table.name() + " has no rows yet", "sys.tables shows its state.");
        }
        MetricColumns columns = declared.in(table.name(), generation.schema());
        boolean zoned = generation.schema().columns().stream()
                .anyMatch(each -> each.name().equals(columns.time()) && each.type() == DataType.Primitive.TIMESTAMPTZ);
        text = new ScanText(full, columns, zoned);
    }

    public static TableReference qualified(TableReference reference) {
        return reference.schema() == null ? new TableReference(USUAL_SCHEMA, reference.table()) : reference;
    }

    public static MetricColumns declared(ReadCatalog catalog, Table table) {
        return catalog.metricColumns(table)
                .orElseThrow(
                        () -> new StreamhouseException(
                                ErrorCode.INVALID_REQUEST,
                                table.name() + " is not a metrics table",
                                "Declare it one: ALTER TABLE " + table.name()
                                        + " SET (metric_time = 'column', metric_value = 'column', metric_labels = 'columns')."));
    }

    /** For each selection, its series in order of their labels. */
    public List<List<Samples>> samples(List<Selection> selections) {
        List<ScanText.Part> parts = parts(selections);
        List<Map<Labels, List<Samples>>> found = Stream.<Map<Labels, List<Samples>>>generate(HashMap::new)
                .limit(selections.size())
                .toList();
        try {
            scanner.scan(text.samples(parts, budget.limit()), row -> {
                ScanText.Part part = parts.get(row.getInt(1));
                Labels labels = labels(row);
                if (LabelMatcher.allMatch(part.wanted().matchers(), labels)) {
                    found.get(part.selection())
                            .computeIfAbsent(labels, any -> new ArrayList<>(1))
                            .add(samples(row, labels));
                }
            });
        } catch (StreamhouseException e) {
            throw e.getMessage().equals(ScanText.TOO_MANY) ? budget.exceeded() : e;
        }
        return found.stream()
                .map(series -> series.values().stream()
                        .map(MetricsTable::joined)
                        .sorted(Comparator.comparing(Samples::labels))
                        .toList())
                .toList();
    }

    /** In the order in which they came. NULL is a stale marker. */
    private Samples samples(ResultSet row, Labels labels) throws SQLException {
        int column = FIRST_LABEL + text.columns().labels().size();
        long count = row.getLong(column);
        budget.take(count + labels.weight());
        Samples samples = new Samples(labels, false, new long[(int) count], new double[(int) count]);
        Object[] times = (Object[]) row.getArray(column + 1).getArray();
        Object[] values = (Object[]) row.getArray(column + 2).getArray();
        for (int at = 0; at < count; at++) {
            samples.times()[at] = Math.floorDiv((Long) times[at], 1000);
            Double value = (Double) values[at];
            samples.values()[at] = value == null ? Series.ABSENT : value.isNaN() ? Double.NaN : value;
        }
        return samples;
    }

    /** Rows that differ may still have the same labels, as NULL and empty text do. */
    private static Samples joined(List<Samples> pieces) {
        Samples first = pieces.get(0);
        return pieces.size() == 1
                ? Samples.sorted(first.labels(), first.times(), first.values())
                : Samples.sorted(
                        first.labels(),
                        pieces.stream()
                                .flatMapToLong(each -> Arrays.stream(each.times()))
                                .toArray(),
                        pieces.stream()
                                .flatMapToDouble(each -> Arrays.stream(each.values()))
                                .toArray());
    }

    /** The series that any of the selections has. With {@code namesSuffice}, they may come without their other labels. */
    public SortedSet<Labels> series(List<Selection> selections, boolean namesSuffice) {
        List<ScanText.Part> parts = parts(selections);
        boolean withLabels = !namesSuffice
                || selections.stream()
                        .flatMap(each -> each.matchers().stream())
                        .anyMatch(each -> !each.label().equals(Labels.NAME));
        SortedSet<Labels> series = new TreeSet<>();
        scanner.scan(text.series(parts, withLabels), row -> {
            Labels labels = labels(row);
            if (LabelMatcher.allMatch(parts.get(row.getInt(1)).wanted().matchers(), labels) && series.add(labels)) {
                budget.take(labels.weight());
            }
        });
        return series;
    }

    private List<ScanText.Part> parts(List<Selection> selections) {
        List<ScanText.Part> parts = text.parts(selections);
        if (parts.size() > MOST_SELECTORS) {
            throw new StreamhouseException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "The query has more than " + MOST_SELECTORS + " different selectors",
                    "Split it. A selector counts once for each column of values that it reads.");
        }
        return parts;
    }

    /** A column wins against the label set. */
    private Labels labels(ResultSet row) throws SQLException {
        String set = row.getString(3);
        Map<String, String> labels = set == null ? new HashMap<>() : parse(set);
        List<String> columns = text.columns().labels();
        for (int index = 0; index < columns.size(); index++) {
            labels.put(columns.get(index), Objects.requireNonNullElse(row.getString(FIRST_LABEL + index), ""));
        }
        labels.put(Labels.NAME, Objects.requireNonNullElse(row.getString(2), ""));
        return Labels.of(labels);
    }

    /** Takes only values of which DuckDB gives the same text, since it has tested them. */
    private Map<String, String> parse(String set) {
        Map<String, String> labels = new HashMap<>();
        try (JsonParser json = Json.MAPPER.getFactory().createParser(set)) {
            boolean valid = json.nextToken() == JsonToken.START_OBJECT;
            while (valid && json.nextToken() == JsonToken.FIELD_NAME) {
                String name = json.currentName();
                JsonToken value = json.nextToken();
                valid = value.isScalarValue()
                        && value != JsonToken.VALUE_NUMBER_FLOAT
                        && labels.put(name, value == JsonToken.VALUE_NULL ? "" : json.getText()) == null;
            }
            if (valid && json.nextToken() == null) {
                return labels;
            }
        } catch (IOException e) {
            throw notLabels(set);
        }
        throw notLabels(set);
    }

    private StreamhouseException notLabels(String set) {
        return Refusals.failed(
                "The column " + text.columns().labelSet() + " of " + text.table() + " has " + Refusals.shown(set)
                        + ", which is not a set of labels",
                "That is a JSON object of strings, integers or truth values, with each name once. A mask on the column must give one too.");
    }
}
