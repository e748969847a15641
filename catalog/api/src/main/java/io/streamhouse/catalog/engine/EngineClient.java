package io.streamhouse.catalog.engine;

import io.streamhouse.catalog.client.CatalogClient;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.table.Column;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** An engine's way to one server, as the principal of its token. Safe to share between threads. */
public final class EngineClient {
    /** Connectors are deployed apart from the server, so what is served here only ever gains routes and members. */
    public static final String PATH = "/engine/v1/";

    private final CatalogEndpoint endpoint;
    private final EngineCatalog catalog;

    public EngineClient(CatalogEndpoint endpoint) {
        this.endpoint = endpoint;
        this.catalog = CatalogClient.connect(endpoint, PATH, EngineCatalog.class);
    }

    public EngineCatalog catalog() {
        return catalog;
    }

    /** The split's rows. Fails if its columns no longer have the types of those given. */
    public RowFrames.Reader rows(RowSplit split, List<Column> columns) {
        RowsRequest request =
                new RowsRequest(split, columns.stream().map(Column::type).toList());
        return new RowFrames.Reader(CatalogClient.post(endpoint, PATH + "rows", request), request.types());
    }

    /** Runs a statement for its effect. */
    public void execute(String statement) {
        try {
            CatalogClient.post(endpoint, "/v1/sql", Map.of("query", statement)).close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
