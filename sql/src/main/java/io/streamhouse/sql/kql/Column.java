package io.streamhouse.sql.kql;

import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlText;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A column of some {@link Rows}.
 *
 * @param name in KQL, where letter case counts; empty if the query cannot name it
 * @param id in SQL
 * @param reading a template that makes a value of the type from what is stored. Columns are carried as they are stored, so that
 *     DuckDB can still skip files by them.
 * @param definition its SQL, as long as it is in the SELECT that computes it
 */
record Column(
        String name,
        Type type,
        String id,
        String reading,
        @Nullable String definition) {
    static final String EXACT = "$1";
    static final String NULLABLE_TEXT = "coalesce($1, '')";
    static final String ZONED = "make_timestamp(epoch_us($1))";

    /** A table's column. */
    static Column of(Result.Field field) {
        String id = SqlText.name(field.name());
        BiFunction<Type, String, Column> as = (type, reading) -> new Column(field.name(), type, id, reading, null);
        if (field.type().endsWith("[]")) {
            return as.apply(Type.DYNAMIC, "to_json($1)");
        }
        return switch (field.type().replaceFirst("\\(.*", "")) {
            case "BOOLEAN" -> as.apply(Type.BOOL, EXACT);
            case "SMALLINT" -> as.apply(Type.INT, "CAST($1 AS INTEGER)");
            case "INTEGER" -> as.apply(Type.INT, EXACT);
            case "BIGINT" -> as.apply(Type.LONG, EXACT);
            case "DECIMAL" -> as.apply(Type.DECIMAL, EXACT);
            case "REAL" -> as.apply(Type.REAL, "CAST($1 AS DOUBLE)");
            case "DOUBLE" -> as.apply(Type.REAL, EXACT);
            case "VARCHAR" -> as.apply(Type.STRING, NULLABLE_TEXT);
            case "BLOB" -> as.apply(Type.STRING, "coalesce(to_base64($1), '')");
            case "UUID" -> as.apply(Type.GUID, EXACT);
            case "DATE" -> as.apply(Type.DATETIME, "CAST($1 AS TIMESTAMP)");
            case "TIMESTAMP" -> as.apply(Type.DATETIME, EXACT);
            case "TIMESTAMPTZ" -> as.apply(Type.DATETIME, ZONED);
            case "TIME" -> as.apply(Type.TIMESPAN, "(epoch_us($1) * 10)");
            default -> as.apply(Type.STRING, "coalesce(CAST($1 AS VARCHAR), '')");
        };
    }

    Value value() {
        return new Value(reading.replace("$1", id), type, false, null, this, null);
    }

    Column named(String other) {
        return new Column(other, type, id, reading, definition);
    }

    /** The same values under another id. */
    Column copied(String otherId) {
        return new Column(name, type, otherId, reading, id);
    }

    /** As the next SELECT sees it. */
    Column settled() {
        return new Column(name, type, id, reading, null);
    }

    /** After an outer join. */
    Column nullable() {
        return type == Type.STRING && reading.equals(EXACT)
                ? new Column(name, type, id, NULLABLE_TEXT, definition)
                : this;
    }

    String selected() {
        return definition == null ? id : definition + " AS " + id;
    }

    /** The reader of a result can deal with NULL text and with zones. */
    boolean isOutputAsStored() {
        return reading.equals(EXACT) || reading.equals(NULLABLE_TEXT) || reading.equals(ZONED);
    }

    /** For the last SELECT. */
    String output() {
        String stored = definition == null ? id : definition;
        return isOutputAsStored() ? stored : reading.replace("$1", stored);
    }
}
