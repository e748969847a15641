package io.streamhouse.connectors.flink.catalog;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.stream.Face;
import io.streamhouse.connectors.flink.table.PastSource;
import java.util.Map;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.jspecify.annotations.Nullable;

/** A table's description as Flink's. */
final class CatalogTables {
    private CatalogTables() {}

    static CatalogTable of(Face face, Map<String, String> options, @Nullable Long asOfMillis) {
        Schema.Builder schema = Schema.newBuilder();
        for (Column column : face.columns()) {
            var type = face.typeOf(column);
            boolean given = face.key().contains(column.name()) || column.equals(face.rowTime());
            schema.column(column.name(), given ? type.notNull() : type);
        }
        if (asOfMillis != null) {
            PastSource.mark(schema, face.columns().stream().map(Column::name).toList(), asOfMillis);
        }
        Column rowTime = face.rowTime();
        if (rowTime != null) {
            if (!face.columns().contains(rowTime)) {
                schema.columnByMetadata(rowTime.name(), face.typeOf(rowTime), true);
            }
            schema.watermark(rowTime.name(), "SOURCE_WATERMARK()");
        }
        if (!face.key().isEmpty()) {
            schema.primaryKey(face.key());
        }
        return CatalogTable.newBuilder()
                .schema(schema.build())
                .options(options)
                .snapshot(asOfMillis)
                .build();
    }
}
