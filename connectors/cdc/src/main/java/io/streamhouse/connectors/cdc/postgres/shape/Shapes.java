package io.streamhouse.connectors.cdc.postgres.shape;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads tables' shapes from the source's catalog. */
public final class Shapes {
    private Shapes() {}

    /** The tables that the source was asked for, or all. */
    public static List<TableShape> selected(Link link, SourceSpec source) throws SQLException {
        Set<TableName> wanted = Set.copyOf(source.tables());
        return link
                .transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", () -> read(link, source.handle(), 0))
                .stream()
                .filter(shape -> wanted.isEmpty() || wanted.contains(shape.name()))
                .toList();
    }

    /** One table, in the caller's transaction. */
    public static Optional<TableShape> one(Link link, String publication, long oid) throws SQLException {
        return read(link, publication, oid).stream().findAny();
    }

    private static List<TableShape> read(Link link, String publication, long oid) throws SQLException {
        List<CatalogRow> rows =
                link.query(CatalogRow.QUERY, row -> Json.read(row.getString(1), CatalogRow.class), publication, oid);
        long[] used = rows.stream()
                .flatMap(row -> row.fields().stream())
                .mapToLong(CatalogRow.Field::type)
                .distinct()
                .toArray();
        SourceTypes types = new SourceTypes(link.query(
                SourceTypes.QUERY, row -> Json.read(row.getString(1), SourceTypes.Type.class), (Object) used));
        return rows.stream().map(row -> row.toShape(types)).toList();
    }
}
