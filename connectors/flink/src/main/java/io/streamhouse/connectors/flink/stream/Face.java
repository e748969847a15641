package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.engine.EngineCatalog;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** A table as one of its names shows it to a job. */
public record Face(TableDescription table, Form form) {
    /** The ids of the columns that a form adds. */
    static final int CHANGE_TYPE = -1;

    static final int ROW_TIME = -2;
    static final int COMMIT_TIME = -3;

    private static final int ROW_TIME_DIGITS = 3;

    /** What the job gets. */
    public enum Form {
        /** The rows of one moment. So it is in a batch job, and for a past state, a single tier or a system table. */
        ONCE(""),
        /** The rows, and then what changes them. */
        ROWS(""),
        /** Each change as a new row. */
        CHANGES("$changes"),
        /** The rows through their history, for a temporal join. */
        VERSIONS("$versions"),
        /** The same for a row time without a zone, since Flink wants one type on both sides. */
        VERSIONS_UTC("$versions_utc");

        private final String suffix;

        Form(String suffix) {
            this.suffix = suffix;
        }

        boolean isVersions() {
            return this == VERSIONS || this == VERSIONS_UTC;
        }

        private boolean ends(String name) {
            int stem = name.length() - suffix.length();
            return !suffix.isEmpty() && stem > 0 && name.regionMatches(true, stem, suffix, 0, suffix.length());
        }
    }

    /** Fails as {@link EngineCatalog#describe} does. */
    public static Face of(EngineCatalog catalog, Reading reading, boolean streaming) {
        if (!streaming || reading.asOfMicros() != null) {
            return new Face(catalog.describe(reading), Form.ONCE);
        }
        String name = reading.table();
        for (Form form : Form.values()) {
            if (form.ends(name) && catalog.tables(reading.schema()).stream().noneMatch(name::equalsIgnoreCase)) {
                String stem = name.substring(0, name.length() - form.suffix.length());
                TableDescription table = catalog.describe(Reading.latest(reading.schema(), stem));
                if (!hasFeed(table, stem)) {
                    throw new StreamhouseException(
                            ErrorCode.NOT_SUPPORTED,
                            stem + " has no changes to follow, so there is no " + name,
                            "Put " + form.suffix + " after the plain name of a table.");
                }
                return new Face(table, form);
            }
        }
        TableDescription table = catalog.describe(reading);
        return new Face(table, hasFeed(table, name) ? Form.ROWS : Form.ONCE);
    }

    private static boolean hasFeed(TableDescription table, String name) {
        return table.id() != 0 && table.name().table().equalsIgnoreCase(name);
    }

    /** The table's, and then those of the form. */
    public List<Column> columns() {
        List<Column> columns = new ArrayList<>(table.columns());
        if (form == Form.CHANGES) {
            columns.add(added(CHANGE_TYPE, "_change_type", Primitive.VARCHAR));
            columns.add(added(ROW_TIME, "_changed_at", Primitive.TIMESTAMPTZ));
        } else if (form.isVersions()) {
            columns.add(added(
                    ROW_TIME, "_valid_from", form == Form.VERSIONS ? Primitive.TIMESTAMPTZ : Primitive.TIMESTAMP));
        }
        return columns;
    }

    public List<String> key() {
        return form == Form.CHANGES ? List.of() : table.key();
    }

    /** The column that the watermarks are about. It is not among {@link #columns} if that is a stream's time of arrival. */
    public @Nullable Column rowTime() {
        if (form == Form.ONCE || (form == Form.ROWS && !table.appendOnly())) {
            return null;
        }
        return columns().stream()
                .filter(column -> form == Form.ROWS ? column.name().equals(table.eventTime()) : column.id() == ROW_TIME)
                .findAny()
                .orElseGet(() -> added(ROW_TIME, "_arrived_at", Primitive.TIMESTAMPTZ));
    }

    /** Flink's row times end at the millisecond. */
    public DataType typeOf(Column column) {
        if (!column.equals(rowTime())) {
            return FlinkTypes.toFlink(column.type());
        }
        return column.type() == Primitive.TIMESTAMP
                ? DataTypes.TIMESTAMP(ROW_TIME_DIGITS)
                : DataTypes.TIMESTAMP_LTZ(ROW_TIME_DIGITS);
    }

    boolean onlyInserts() {
        return form == Form.CHANGES || table.appendOnly();
    }

    private Column added(int id, String name, Primitive type) {
        return table.columns().stream().anyMatch(column -> column.name().equalsIgnoreCase(name))
                ? added(id, "_" + name, type)
                : new Column(id, name, type);
    }
}
