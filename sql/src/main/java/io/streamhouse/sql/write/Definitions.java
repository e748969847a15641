package io.streamhouse.sql.write;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Expression;
import io.streamhouse.sql.syntax.TypeNames;
import io.streamhouse.sql.syntax.Write.ColumnDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes the definitions of new tables, and checks them. */
public final class Definitions {
    public static final String VERSION = "version";
    public static final String EVENT_TIME = "event_time";

    private static final String ROW_ID = "_row_id";
    private static final int MOST_COLUMNS = 1600;
    private static final int LONGEST_NAME = 255;
    private static final Set<DataType> MOMENTS = Set.of(Primitive.DATE, Primitive.TIMESTAMP, Primitive.TIMESTAMPTZ);
    private static final Set<DataType> INTEGERS = Set.of(Primitive.SMALLINT, Primitive.INTEGER, Primitive.BIGINT);

    private Definitions() {}

    /** Its columns have the ids that the catalog gives those of a new table. Of the options only those that name a column are read. */
    public static NativeTable create(
            TableName name, List<ColumnDefinition> definitions, List<String> key, Map<String, String> options) {
        requireTableName(name.table());
        List<Column> columns = new ArrayList<>();
        List<ColumnRule> rules = new ArrayList<>();
        for (ColumnDefinition each : definitions) {
            requireRoom(columns, each.name());
            columns.add(new Column(columns.size() + 1, each.name(), each.type()));
            rules.add(ruleOf(each));
        }
        NativeTable table = new NativeTable(name, keyless(columns), rules);
        if (!key.isEmpty()) {
            List<Integer> indexes = table.indexes(key);
            for (int index : indexes) {
                if (columns.get(index).type() instanceof DataType.ListOf) {
                    throw new StreamhouseException(
                            ErrorCode.INVALID_REQUEST,
                            "The column " + columns.get(index).name() + " is a list, which cannot be part of a key",
                            "Choose another key.");
                }
                rules.set(index, rules.get(index).withNotNull(true));
            }
            table = new NativeTable(name, new TableSchema(columns, indexes), rules);
        }
        return withRole(withRole(table, VERSION, options.get(VERSION)), EVENT_TIME, options.get(EVENT_TIME));
    }

    /** Columns for the rows of a query. */
    public static List<ColumnDefinition> columnsOf(List<Result.Field> fields) {
        return fields.stream()
                .map(field -> new ColumnDefinition(
                        field.name(),
                        TypeNames.ofResult(field.type())
                                .orElseThrow(() -> new StreamhouseException(
                                        ErrorCode.NOT_SUPPORTED,
                                        "The column " + field.name() + " is " + field.type()
                                                + ", which a table cannot hold",
                                        "Cast it, to VARCHAR or JSON say.")),
                        false,
                        Expression.NULL))
                .toList();
    }

    /** Fails unless every default can be computed and fits its column. */
    public static void requireDefaults(NativeTable table, Queries queries) {
        new Defaults(table, any -> true, queries).sample(2);
    }

    /** Makes the column, or with null or {@code default} none, the table's {@link #VERSION} or {@link #EVENT_TIME}. */
    static NativeTable withRole(NativeTable table, String role, @Nullable String column) {
        int index = column == null || column.equalsIgnoreCase("default") ? -1 : table.index(column);
        boolean version = role.equals(VERSION);
        if (index >= 0) {
            DataType type = table.columns().get(index).type();
            boolean fits = MOMENTS.contains(type)
                    || (version && (INTEGERS.contains(type) || type instanceof DataType.Decimal));
            if (!fits || table.schema().keyless() || table.schema().key().contains(index)) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "The column " + column + " cannot be the " + role + " of " + table.name(),
                        "The table needs a primary key, and the column must be outside it and hold "
                                + (version ? "integers, decimals, " : "") + "dates or timestamps.");
            }
        }
        List<ColumnRule> rules = new ArrayList<>();
        for (ColumnRule rule : table.rules()) {
            boolean chosen = rules.size() == index;
            rules.add(new ColumnRule(
                    rule.notNull() || chosen,
                    rule.byDefault(),
                    version ? chosen : rule.version(),
                    version ? rule.eventTime() : chosen));
        }
        return new NativeTable(table.name(), table.schema(), rules);
    }

    static ColumnRule ruleOf(ColumnDefinition column) {
        return new ColumnRule(column.notNull(), column.byDefault().sql(), false, false);
    }

    /** Refuses a name that a table cannot have. */
    public static void requireTableName(String name) {
        if (!isName(name) || name.contains("$")) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "That cannot be the name of a table",
                    "Use up to " + LONGEST_NAME + " characters, with no control character and no $.");
        }
    }

    /** Fails unless a column of that name can join these. */
    static void requireRoom(List<Column> columns, String name) {
        if (!isName(name) || columns.size() >= MOST_COLUMNS) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    isName(name)
                            ? "A table cannot have more than " + MOST_COLUMNS + " columns"
                            : "That cannot be the name of a column",
                    isName(name)
                            ? "Split the table."
                            : "Use up to " + LONGEST_NAME + " characters, with no control character.");
        }
        if (has(columns, name)) {
            throw new StreamhouseException(
                    ErrorCode.ALREADY_EXISTS,
                    "The table would have two columns named " + name,
                    "Give them names that differ in more than letter case.");
        }
    }

    private static boolean isName(String name) {
        return !name.isBlank() && name.length() <= LONGEST_NAME && name.chars().noneMatch(Character::isISOControl);
    }

    private static boolean has(List<Column> columns, String name) {
        return columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(name));
    }

    private static TableSchema keyless(List<Column> columns) {
        String name = ROW_ID;
        while (has(columns, name)) {
            name += "_";
        }
        List<Column> all = new ArrayList<>(columns);
        all.add(new Column(all.size() + 1, name, Primitive.BIGINT));
        return new TableSchema(all, List.of(columns.size()), true);
    }
}
