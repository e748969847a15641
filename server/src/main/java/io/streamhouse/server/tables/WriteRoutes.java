package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.write.WriteProgress;
import io.streamhouse.catalog.write.WriteRequest;
import io.streamhouse.server.http.Exchange;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.sql.Cancellation;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes through which engines and jobs write. {@link WriteRequest} describes them. */
public final class WriteRoutes {
    private static final int LONGEST_REQUEST_BYTES = 1 << 20;

    private WriteRoutes() {}

    public static void add(HttpServer http, NativeTables tables) {
        BatchWrites writes = tables.batches();
        http.route(
                "POST",
                WriteRequest.OPEN,
                exchange -> exchange.send(writes.open(session(exchange), whole(exchange.read(WriteRequest.class)))));
        http.route(
                "POST",
                WriteRequest.REACH,
                exchange -> exchange.send(writes.reach(session(exchange), whole(exchange.read(WriteRequest.class)))));
        http.route("POST", WriteRequest.WRITE, exchange -> exchange.send(write(writes, exchange)));
    }

    private static WriteProgress write(BatchWrites writes, Exchange exchange) throws IOException {
        InputStream body = exchange.stream();
        WriteRequest request = head(body);
        try {
            return writes.write(
                    session(exchange),
                    request,
                    new RowFrames.Reader(body, request.target().types()),
                    new Cancellation());
        } finally {
            // A client that is still sending would see a broken connection in place of the answer, and send again.
            body.transferTo(OutputStream.nullOutputStream());
        }
    }

    private static WriteRequest head(InputStream body) {
        try {
            int length = new DataInputStream(body).readInt();
            if (length < 1 || length > LONGEST_REQUEST_BYTES) {
                throw malformed();
            }
            return whole(Json.MAPPER.readValue(body.readNBytes(length), WriteRequest.class));
        } catch (IOException e) {
            throw malformed();
        }
    }

    /** JSON may leave out any member. */
    private static WriteRequest whole(@Nullable WriteRequest request) {
        if (request == null
                || Stream.of(request.target(), request.writer(), request.batch())
                        .anyMatch(Objects::isNull)
                || request.target().types().stream().anyMatch(Objects::isNull)) {
            throw malformed();
        }
        return request;
    }

    private static Session session(Exchange exchange) {
        return Session.of(exchange.principal());
    }

    private static StreamhouseException malformed() {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                "The request's body is not a batch of rows",
                "This route is for Streamhouse's connectors. Send statements to POST /v1/sql.");
    }
}
