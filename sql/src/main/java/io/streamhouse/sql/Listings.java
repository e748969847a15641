package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The answers to SHOW TABLES, DESCRIBE and EXPLAIN. */
final class Listings {
    private static final List<Column> DESCRIPTION = List.of(
            new Column(1, "column_name", Primitive.VARCHAR),
            new Column(2, "column_type", Primitive.VARCHAR),
            new Column(3, "primary_key", Primitive.BOOLEAN));

    private final ReadCatalog catalog;
    private final Requests requests;

    Listings(ReadCatalog catalog, Requests requests) {
        this.catalog = catalog;
        this.requests = requests;
    }

    Result tables(Session session, @Nullable String named) {
        String schema = named == null ? session.schema() : named;
        List<@Nullable Object[]> rows = new ArrayList<>();
        if (ReadCatalog.SYSTEM_SCHEMA.equalsIgnoreCase(schema)) {
            Set<String> names = new TreeSet<>(catalog.systemTableNames());
            names.add(Requests.TABLE);
            names.add(Vocabulary.TABLE);
            names.forEach(name -> rows.add(new Object[] {ReadCatalog.SYSTEM_SCHEMA, name, "live"}));
        } else {
            for (Table table : catalog.tables(session.principal())) {
                TableName name = table.name();
                if (schema == null || name.schema().equalsIgnoreCase(schema)) {
                    rows.add(new Object[] {
                        name.schema(), name.table(), table.state().name().toLowerCase(Locale.ROOT)
                    });
                }
            }
        }
        if (rows.isEmpty() && named != null && !catalog.hasSchema(session.principal(), named)) {
            throw new StreamhouseException(
                    ErrorCode.SCHEMA_NOT_FOUND,
                    "There is no schema named " + Failures.shown(named),
                    "sys.schemas lists those that there are.");
        }
        return Result.of(text("schema_name", "table_name", "state"), rows);
    }

    Result describe(Session session, TableReference reference) {
        if (Binder.isSystem(session, reference)) {
            String name = SqlText.fold(reference.table());
            return describe(
                    requests.systemTable(catalog, session.principal(), name).columns(), List.of());
        }
        Table table = catalog.table(session, reference);
        Generation generation = table.generation();
        if (generation != null) {
            return describe(
                    generation.schema().visibleColumns(), generation.schema().keyColumns());
        }
        throw new StreamhouseException(
                table.state() == Table.State.REFUSED ? ErrorCode.TABLE_REFUSED : ErrorCode.TABLE_NOT_READY,
                "The table " + table.name() + " has not been copied, so its columns are not known",
                Objects.requireNonNullElse(table.error(), "sys.tables shows how far the copy is."));
    }

    /** What DESCRIBE lists. */
    List<Result.Field> columns(Session session, TableReference table) {
        List<Result.Field> fields = new ArrayList<>();
        try (Result rows = describe(session, table)) {
            for (@Nullable Object[] row = rows.next(); row != null; row = rows.next()) {
                fields.add(new Result.Field(String.valueOf(row[0]), String.valueOf(row[1])));
            }
        }
        return fields;
    }

    static Statement.Query everything(TableReference table) {
        return new Statement.Query("FROM " + SqlText.name(table.schema(), table.table()), 1, 1);
    }

    static Result describe(Execution query) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        query.columns().forEach(field -> rows.add(new Object[] {field.name(), field.type(), false}));
        return Result.of(DESCRIPTION, rows);
    }

    static Result explain(List<String> lines) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        lines.forEach(line -> rows.add(new Object[] {line}));
        return Result.of(text("plan"), rows);
    }

    private static Result describe(List<Column> columns, List<Column> key) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        columns.forEach(
                column -> rows.add(new Object[] {column.name(), column.type().sql(), key.contains(column)}));
        return Result.of(DESCRIPTION, rows);
    }

    private static List<Column> text(String... names) {
        return IntStream.range(0, names.length)
                .mapToObj(index -> new Column(index + 1, names[index], Primitive.VARCHAR))
                .toList();
    }
}
