package io.streamhouse.server.runtime;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.ingest.CutStep;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.server.flight.FlightSqlServer;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.sql.SqlService;
import io.streamhouse.storage.file.DiskFileCache;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.LocalFileStore;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.Lakes;
import io.streamhouse.storage.lake.RowChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a standby does once, so that the first queries after a take-over do not wait for code to be loaded: it writes and queries a table
 * of each lake format in a scratch catalog, and makes one request to the warehouse.
 */
public final class Understudy {
    private static final Logger LOG = LoggerFactory.getLogger(Understudy.class);
    private static final Principal ADMIN = new Principal("admin", "default");
    private static final TableSchema SCHEMA = new TableSchema(
            List.of(new Column(0, "id", DataType.Primitive.BIGINT), new Column(0, "name", DataType.Primitive.VARCHAR)),
            List.of(0));

    private Understudy() {}

    /** The hot tier is not written. Takes a folder of its own, and removes it. */
    public static CompletableFuture<Void> start(Path folder, HotStore hot, FileStore warehouseFiles, String warehouse) {
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        rehearse(folder, hot);
                        warehouseFiles.find(warehouse + "/.streamhouse");
                        LOG.info("This server is prepared to lead");
                    } catch (IOException | SQLException | RuntimeException e) {
                        LOG.warn("This server could not prepare to lead, and will be slow at first", e);
                    }
                },
                task -> {
                    Thread thread = new Thread(null, task, "understudy", SqlService.STACK_BYTES);
                    thread.setDaemon(true);
                    thread.start();
                });
    }

    /** Returns the number of rows that its queries found. */
    static long rehearse(Path folder, HotStore hot) throws IOException, SQLException {
        Path file = Files.createDirectories(folder).resolve("catalog.db");
        Path warehouse = folder.resolve("warehouse");
        try (FileStore files = new LocalFileStore()) {
            try (Catalog catalog = new Catalog(file, Clock.systemUTC())) {
                for (LakeFormat format : LakeFormat.values()) {
                    write(
                            catalog,
                            new Lakes(files, warehouse.toString(), catalog.tiering(), folder.resolve("lake")),
                            format);
                }
            }
            // Opened anew, as a new leader loads its catalog.
            try (Catalog catalog = new Catalog(file, Clock.systemUTC());
                    DiskFileCache cache = new DiskFileCache(files, warehouse, folder.resolve("cache"), 0)) {
                Lakes lakes = new Lakes(files, warehouse.toString(), catalog.tiering(), folder.resolve("lake"));
                return query(new SqlService.Storage(
                        catalog.reads(), hot, lakes, cache, folder.resolve("sql"), List.of(warehouse)));
            } finally {
                files.deleteFolder(folder.toString());
            }
        }
    }

    private static void write(Catalog catalog, Lakes lakes, LakeFormat format) {
        String name = format.sql();
        SourceSpec spec = new SourceSpec(name, SourceKind.POSTGRES, "", List.of(), "", Map.of());
        long sourceId = catalog.sources()
                .create(ADMIN, spec, "", Map.of("lake", name), Set.of(name))
                .id();
        Writer writer = catalog.ingest().acquire(sourceId).writer();
        Table table = catalog.ingest().startCopy(writer, new TableName(name, "t"), SCHEMA, List.of());
        Generation generation = requireNonNull(table.generation());
        long micros = catalog.vitals().nowMicros(sourceId);
        catalog.ingest()
                .publish(
                        writer,
                        new CutStep(
                                1,
                                1,
                                micros,
                                0,
                                Map.of(table.id(), new TablePoint(generation.id(), 1, List.of())),
                                null));
        try (LakeTable lake = lakes.open(table.lake())) {
            lake.commit(
                    null,
                    new TableCut(1, 1, micros, generation.id(), 1),
                    generation.schema(),
                    List.of(RowChange.put(generation.schema(), new Object[] {1L, "one"}, micros))
                            .iterator());
            catalog.tiering().reportLake(table.lake().id(), requireNonNull(lake.state()));
        }
    }

    private static long query(SqlService.Storage storage) {
        CommandRunner none = (session, command, cancellation) -> {
            throw new IllegalStateException("only queries are rehearsed");
        };
        long rows = 0;
        try (SqlService sql = new SqlService(storage, none, SqlLimits.DEFAULT)) {
            FlightSqlServer.start(Listening.LOOPBACK, 0, sql, token -> Optional.empty())
                    .close();
            for (LakeFormat format : LakeFormat.values()) {
                String query = "SELECT name, sum(id) FROM " + format.sql() + ".\"t$warm\" GROUP BY 1";
                try (Answer answer = sql.execute(Session.of(ADMIN), query, null, new Cancellation())) {
                    while (answer.result().next() != null) {
                        rows++;
                    }
                }
            }
        }
        return rows;
    }
}
