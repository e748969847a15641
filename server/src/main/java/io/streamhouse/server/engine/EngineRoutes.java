package io.streamhouse.server.engine;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.engine.EngineCatalog;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.engine.RowsRequest;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.server.http.Exchange;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.routes.CatalogRoutes;
import io.streamhouse.sql.SqlService;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.output.DeferredFileOutputStream;

/** The routes behind {@link EngineClient}. */
public final class EngineRoutes {
    private static final int MEMORY_BYTES = 1 << 20;

    private final SqlService sql;
    private final Path scratch;
    private final long spillBytes;

    private EngineRoutes(SqlService sql, Path scratch, long spillBytes) {
        this.sql = sql;
        this.scratch = scratch;
        this.spillBytes = spillBytes;
    }

    /** The rows of one split may take up to {@code spillBytes} of the scratch folder. */
    public static void add(HttpServer http, Catalog catalog, SqlService sql, Path scratch, long spillBytes)
            throws IOException {
        CatalogRoutes.add(
                http, EngineClient.PATH, EngineCatalog.class, principal -> new EngineService(catalog, sql, principal));
        http.route(
                "POST",
                EngineClient.PATH + "rows",
                new EngineRoutes(sql, Files.createDirectories(scratch), spillBytes)::rows);
    }

    /**
     * All the rows are gathered before any is sent. An engine reads one side of a join while the other waits, and splits that each
     * held a query worker meanwhile could wait for each other for ever.
     */
    private void rows(Exchange exchange) throws IOException {
        RowsRequest request = exchange.read(RowsRequest.class);
        DeferredFileOutputStream gathered = DeferredFileOutputStream.builder()
                .setThreshold(MEMORY_BYTES)
                .setDirectory(scratch)
                .setPrefix("rows")
                .get();
        try {
            try (gathered) {
                RowFrames.Writer writer = new RowFrames.Writer(gathered, request.types());
                sql.scans().rows(exchange.principal(), request, exchange.whenClientLeaves(), row -> {
                    if (gathered.getByteCount() > spillBytes) {
                        throw new StreamhouseException(
                                ErrorCode.MEMORY_LIMIT_EXCEEDED,
                                "The rows that the server is to send take more than its limit of scratch disk",
                                "Ask for fewer rows or columns, or raise that limit.");
                    }
                    try {
                        writer.write((byte) 0, row);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
                writer.end();
            }
            OutputStream out = exchange.output(RowFrames.CONTENT_TYPE);
            gathered.writeTo(out);
            out.close();
        } finally {
            if (gathered.getPath() != null) {
                Files.deleteIfExists(gathered.getPath());
            }
        }
    }
}
