package io.streamhouse.connectors.flink.table;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.stream.Face;
import java.util.List;
import org.apache.flink.configuration.ReadableConfig;

/**
 * A table as one statement names it.
 *
 * @param reading has no moment
 * @param columns one for each physical column that Flink knows, in Flink's order
 * @param options the {@link TableOptions}, with the statement's hints
 */
public record BoundTable(
        CatalogEndpoint endpoint, Reading reading, Face face, List<Column> columns, ReadableConfig options) {
    public TableDescription description() {
        return face.table();
    }
}
