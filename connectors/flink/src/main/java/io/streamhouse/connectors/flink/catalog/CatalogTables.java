package io.streamhouse.connectors.flink.catalog;

import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.table.PastSource;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import java.util.Map;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.jspecify.annotations.Nullable;

/** A table's description as Flink's. */
final class CatalogTables {
    private CatalogTables() {}

    static CatalogTable of(TableDescription table, Map<String, String> options, @Nullable Long asOfMillis) {
        Schema.Builder schema = Schema.newBuilder();
        for (Column column : table.columns()) {
            var type = FlinkTypes.toFlink(column.type());
            schema.column(column.name(), table.key().contains(column.name()) ? type.notNull() : type);
        }
        if (asOfMillis != null) {
            PastSource.mark(schema, table.columns().stream().map(Column::name).toList(), asOfMillis);
        }
        if (!table.key().isEmpty()) {
            schema.primaryKey(table.key());
        }
        return CatalogTable.newBuilder()
                .schema(schema.build())
                .options(options)
                .snapshot(asOfMillis)
                .build();
    }
}
