package io.streamhouse.sql.temporal;

import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.SqlText;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Queries over a table's versions. Each takes a query for them, with the {@linkplain #column columns} and a period in microseconds,
 * which includes its beginning and not its end.
 */
public final class VersionQueries {
    public static final String FROM = "\"$from\"";
    public static final String TO = "\"$to\"";

    /** Orders the versions of one key that have the same event time. The greatest counts. */
    public static final String ARRIVAL = "\"$arrival\"";

    /** The end of a version that is current. */
    public static final long OPEN = Long.MAX_VALUE;

    /** Stands for infinity, so that even then there is a current version. */
    public static final long LAST_MICROS = OPEN - 1;

    private static final String NEXT = "\"$next\"";

    private static final DateTimeFormatter FORM =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS").withZone(ZoneOffset.UTC);

    private VersionQueries() {}

    /** The name of a column by its place in the table's schema. No query is likely to mean anything else by it. */
    public static String column(int index) {
        return "\"$column" + index + "\"";
    }

    /** A date or timestamp in microseconds. This avoids casts between zones, which are slow. */
    public static String micros(String time) {
        return "coalesce(epoch_us(" + time + "), CASE WHEN " + time + " > '1970-01-01' THEN " + LAST_MICROS + " WHEN "
                + time + " < '1970-01-01' THEN " + -OPEN + " END)";
    }

    /** Settles versions whose beginning is an event time: of equal ones the last counts, and each ends at the next. */
    public static String inEventOrder(String arrived, TableSchema schema) {
        return "SELECT * REPLACE (least(" + TO + ", " + NEXT + ") AS " + TO + ") FROM (SELECT *, lead(" + FROM
                + ") OVER (PARTITION BY " + key(schema) + " ORDER BY " + FROM + ", " + ARRIVAL + ") AS " + NEXT
                + " FROM (" + arrived + "))";
    }

    /** For settled versions of which some have been left out: each is followed by the next one that is left. */
    public static String followedAnew(String settled, TableSchema schema) {
        return "SELECT * REPLACE (lead(" + FROM + ") OVER (PARTITION BY " + key(schema) + " ORDER BY " + FROM + ") AS "
                + NEXT + ") FROM (" + settled + ")";
    }

    /** The versions that were valid at some time from the first to the last, with or without their periods. */
    public static String valid(String versions, TableSchema schema, long first, long last, boolean withPeriod) {
        return "SELECT " + selection(schema, withPeriod) + " FROM (" + versions + ") WHERE " + FROM + " <= " + last
                + " AND " + TO + " > " + first;
    }

    /** The beginnings and ends of versions from the first time to the last. Both at once, of one key, are an update. */
    public static String changes(String versions, TableSchema schema, long first, long last) {
        String at = "CASE WHEN begins THEN " + FROM + " ELSE " + TO + " END";
        return "SELECT " + selection(schema, false)
                + ", CASE WHEN alone THEN CASE WHEN begins THEN 'insert' ELSE 'delete' END"
                + " WHEN begins THEN 'update_after' ELSE 'update_before' END AS " + free("_change_type", schema) + ", "
                + instant("moment") + " AS " + free("_changed_at", schema)
                + " FROM (SELECT *, count(*) OVER (PARTITION BY " + key(schema)
                + ", moment) = 1 AS alone FROM (SELECT *, " + at
                + " AS moment FROM (" + versions + "), (VALUES (true), (false)) AS side(begins)) WHERE moment BETWEEN "
                + first
                + " AND " + Math.min(last, LAST_MICROS) + ")";
    }

    public static String spell(long micros) {
        return FORM.format(Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
    }

    /**
     * A view's versions, and a row of NULLs for each that ends with no other taking over. So the last row to begin by a time is the
     * key's state then.
     *
     * @param keys names for the key's columns, which are never NULL under these
     * @param begins a name for the time at which a row begins
     */
    static String withEnds(String view, HistoryPlan plan, List<String> keys, String begins) {
        TableSchema schema = plan.schema();
        StringBuilder selection =
                new StringBuilder("SELECT CASE WHEN ends THEN " + TO + " ELSE " + FROM + " END AS " + begins);
        for (int index = 0; index < keys.size(); index++) {
            selection.append(", " + column(schema.key().get(index)) + " AS " + keys.get(index));
        }
        Stream.concat(
                        Stream.of(FROM, TO),
                        IntStream.range(0, schema.columns().size()).mapToObj(VersionQueries::column))
                .forEach(name -> selection.append(", CASE WHEN NOT ends THEN " + name + " END AS " + name));
        String followed = plan.eventTime() != null
                ? view
                : view + " LEFT JOIN (SELECT " + key(schema) + ", " + FROM + " AS " + TO + ", " + FROM + " AS " + NEXT
                        + " FROM " + view + ") USING (" + key(schema) + ", " + TO + ")";
        return "(" + selection + " FROM " + followed + ", (VALUES (false), (true)) AS side(ends) WHERE NOT ends OR "
                + TO + " < coalesce(" + NEXT + ", " + OPEN + "))";
    }

    /** The columns that users see, under their own names. */
    public static String selection(TableSchema schema, boolean withPeriod) {
        List<Column> columns = schema.visibleColumns();
        StringJoiner selection = new StringJoiner(", ");
        for (int index = 0; index < columns.size(); index++) {
            selection.add(
                    column(index) + " AS " + SqlText.name(columns.get(index).name()));
        }
        if (withPeriod) {
            List<Column> period = VersionSchema.of(schema).columns();
            selection.add(instant(FROM) + " AS "
                    + SqlText.name(period.get(VersionSchema.VALID_FROM).name()));
            selection.add(instant(TO) + " AS "
                    + SqlText.name(period.get(VersionSchema.VALID_TO).name()));
        }
        return selection.toString();
    }

    private static String instant(String micros) {
        return "CASE " + micros + " WHEN " + OPEN + " THEN NULL WHEN " + LAST_MICROS
                + " THEN CAST('infinity' AS TIMESTAMPTZ) WHEN " + -OPEN
                + " THEN CAST('-infinity' AS TIMESTAMPTZ) ELSE make_timestamptz(" + micros + ") END";
    }

    private static String key(TableSchema schema) {
        return schema.key().stream().map(VersionQueries::column).collect(Collectors.joining(", "));
    }

    private static String free(String name, TableSchema schema) {
        return schema.columns().stream().anyMatch(column -> column.name().equalsIgnoreCase(name))
                ? free("_" + name, schema)
                : SqlText.name(name);
    }
}
