package io.streamhouse.server.views;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.write.WriteBatch;
import io.streamhouse.catalog.write.WriteProgress;
import io.streamhouse.catalog.write.WriteRequest;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.views.flow.StateFile;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ViewKeeperTest {
    private static final ViewCatalog.Goal GOAL = new ViewCatalog.Goal(Map.of(), 0, 0);
    private static final ViewCatalog.Task RECOMPUTED = new ViewCatalog.Task(
            new WriteTarget(
                    1,
                    new TableName("s", "v"),
                    List.of(
                            new Column(1, "n", DataType.Primitive.BIGINT),
                            new Column(2, "row", DataType.Primitive.BIGINT))),
            null);

    private volatile WriteProgress progress = new WriteProgress(0, 0, null, null, new WriteBatch.Point(0, 0));
    private CatalogEndpoint endpoint;

    /** The ledger of one writer, and a query that gives one row. */
    private void serve(HttpServer http) {
        http.route("POST", WriteRequest.OPEN, exchange -> {
            exchange.read(WriteRequest.class);
            progress = new WriteProgress(
                    progress.epoch() + 1, progress.sequence(), progress.bookmark(), null, progress.point());
            exchange.send(progress);
        });
        http.route("POST", WriteRequest.WRITE, exchange -> {
            DataInputStream body = new DataInputStream(
                    new ByteArrayInputStream(exchange.stream().readAllBytes()));
            WriteRequest request = Json.MAPPER.readValue(body.readNBytes(body.readInt()), WriteRequest.class);
            if (request.epoch() != progress.epoch()) {
                throw new StreamhouseException(ErrorCode.WRITER_FENCED, "fenced", "");
            }
            progress = new WriteProgress(
                    request.epoch(), request.batch().sequence(), request.batch().bookmark(), null, progress.point());
            exchange.send(progress);
        });
        http.route("POST", ViewCatalog.ROWS, exchange -> {
            exchange.read(List.class);
            try (OutputStream out = exchange.output(RowFrames.CONTENT_TYPE)) {
                RowFrames.Writer frames = new RowFrames.Writer(out, List.of(DataType.Primitive.BIGINT));
                frames.write((byte) 0, new Object[] {progress.epoch()});
                frames.end();
            }
        });
    }

    private ViewKeeper resumed(Path folder, StateFile file) throws IOException {
        ViewKeeper keeper = new ViewKeeper(endpoint, folder, RECOMPUTED, file, null);
        keeper.resume();
        return keeper;
    }

    @Test
    void aStateWhoseBatchLostToAnotherMachinesOfTheSameNumberIsNotUsed(@TempDir Path here, @TempDir Path there)
            throws IOException {
        try (HttpServer http = new HttpServer(0, () -> true, token -> Optional.of(new Principal("job", "default")));
                StateFile frozen = new StateFile(here);
                StateFile moved = new StateFile(there)) {
            serve(http);
            http.start();
            endpoint = new CatalogEndpoint(URI.create("http://127.0.0.1:" + http.port()), "token");
            ViewKeeper old = resumed(here, frozen);
            resumed(there, moved).step(null, GOAL);
            assertThatThrownBy(() -> old.step(null, GOAL)).hasMessage("fenced");

            resumed(there, moved);
            assertThatThrownBy(() -> resumed(here, frozen)).hasMessageContaining("does not fit");
        }
    }
}
