package io.streamhouse.sql.write;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Write;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out a table's definition after {@code ALTER TABLE}. Nobody may write to the table meanwhile. */
public final class Redefinition {
    private static final int DEFAULTS_COMPARED = 64;

    private final NativeTable table;
    private final Queries queries;
    private final List<Column> columns;
    private final List<ColumnRule> rules;

    public Redefinition(NativeTable table, Queries queries) {
        this.table = table;
        this.queries = queries;
        columns = new ArrayList<>(table.schema().columns());
        rules = new ArrayList<>(table.rules());
    }

    /** A column that is added has no id yet. */
    public NativeTable after(Write.OfColumn change) {
        if (table.stream() != null && table.stream().free()) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    table.name() + " has free fields, and no columns to change",
                    "Create a stream with columns, and copy the entries with INSERT ... SELECT.");
        }
        boolean exists = table.find(change.column()).isPresent();
        if (change instanceof Write.AddColumn add) {
            return exists && add.ifNotExists() ? table : add(add.definition());
        }
        if (change instanceof Write.DropColumn drop && drop.ifExists() && !exists) {
            return table;
        }
        int index = table.index(change.column());
        if (change instanceof Write.DropColumn) {
            drop(index);
        } else if (change instanceof Write.RenameColumn rename) {
            Column column = columns.remove(index);
            Definitions.requireRoom(columns, rename.to());
            columns.add(index, column.withName(rename.to()));
        } else if (change instanceof Write.SetType retype) {
            widen(index, retype.type());
        } else if (change instanceof Write.SetDefault set) {
            rules.set(index, rules.get(index).withDefault(set.byDefault()));
            Definitions.requireDefaults(result(), queries);
        } else if (change instanceof Write.SetNotNull set) {
            if (set.notNull()) {
                requireNoNull(index);
            } else {
                requirePlain(index, "be NULL");
            }
            rules.set(index, rules.get(index).withNotNull(set.notNull()));
        }
        return result();
    }

    /** With that column as its version, or with {@code default} none. */
    public NativeTable withVersion(String column) {
        NativeTable next = Definitions.withRole(table, Definitions.VERSION, column);
        if (next.version() >= 0) {
            requireNoNull(next.version());
        }
        return next;
    }

    private NativeTable add(Write.ColumnDefinition definition) {
        Definitions.requireRoom(columns, definition.name());
        int index = rules.size();
        columns.add(index, new Column(Column.NEW, definition.name(), definition.type()));
        rules.add(Definitions.ruleOf(definition));
        List<@Nullable Object[]> samples =
                new Defaults(result(), each -> each == index, queries).sample(DEFAULTS_COMPARED);
        @Nullable Object[] first = samples.get(0);
        boolean constant = samples.stream().allMatch(each -> Arrays.deepEquals(first, each));
        Object initial = constant ? first[index] : null;
        if ((!constant || (definition.notNull() && initial == null)) && hasRows("true")) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The rows that " + table.name() + " has would need " + (constant ? "a value" : "a value each")
                            + " in " + definition.name(),
                    "Give the column a constant DEFAULT. Or add it plain, fill it with UPDATE, then ALTER it to SET DEFAULT or SET NOT NULL.");
        }
        columns.set(index, columns.get(index).withInitial(initial));
        return result();
    }

    private void drop(int index) {
        requirePlain(index, "be dropped");
        if (rules.size() == 1) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST, "A table needs a column", "Use DROP TABLE instead.");
        }
        columns.remove(index);
        rules.remove(index);
    }

    private void widen(int index, DataType type) {
        Column column = columns.get(index);
        if (column.type().equals(type)) {
            return;
        }
        if (table.schema().key().contains(index) || !Evolution.widens(column.type(), type)) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "The column " + column.name() + " cannot go from "
                            + column.type().sql() + " to " + type.sql(),
                    "A column outside the key can become a wider integer, a DOUBLE from a REAL, or a DECIMAL with more digits"
                            + " before the point. For anything else use CREATE TABLE ... AS SELECT.");
        }
        columns.set(index, column.widenedTo(type));
    }

    private void requirePlain(int index, String what) {
        if (table.stream() != null && table.stream().needs(columns.get(index).id())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The column " + columns.get(index).name() + " is the event_time or in the dedup_key of "
                            + table.name() + ", so it cannot " + what,
                    "A dedup_key can be changed with ALTER STREAM ... SET. For another event_time, create another stream.");
        }
        ColumnRule rule = rules.get(index);
        if (table.schema().key().contains(index) || rule.version() || rule.eventTime()) {
            String role = rule.eventTime() ? "the event_time" : rule.version() ? "the version" : "in the primary key";
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The column " + columns.get(index).name() + " is " + role + " of " + table.name()
                            + ", so it cannot " + what,
                    "Make another table with CREATE TABLE ... AS SELECT.");
        }
    }

    private void requireNoNull(int index) {
        String column = columns.get(index).name();
        if (!rules.get(index).notNull() && hasRows(SqlText.name(column) + " IS NULL")) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_VALUE,
                    "The column " + column + " is NULL in some rows of " + table.name(),
                    "Give those a value with UPDATE first.");
        }
    }

    private boolean hasRows(String condition) {
        try (Result rows = queries.open("SELECT 1 FROM "
                + SqlText.name(table.name().schema(), table.name().table()) + " WHERE " + condition + " LIMIT 1")) {
            return rows.next() != null;
        }
    }

    private NativeTable result() {
        List<Integer> ids = columns.stream().map(Column::id).toList();
        List<Integer> key = table.schema().keyColumns().stream()
                .map(column -> ids.indexOf(column.id()))
                .toList();
        return new NativeTable(
                table.name(), new TableSchema(columns, key, table.schema().keyless()), rules, table.stream());
    }
}
