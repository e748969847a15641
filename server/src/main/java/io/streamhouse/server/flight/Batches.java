package io.streamhouse.server.flight;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.ArrowResult;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Parser;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.write.Written;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs statements for Flight, and sends their results as Arrow batches no faster than the client takes them. */
final class Batches {
    private static final Logger LOG = LoggerFactory.getLogger(Batches.class);
    private static final int BATCH_ROWS = 16_384;
    private static final Duration READY_POLL = Duration.ofMillis(1);

    private final SqlService sql;
    private final BufferAllocator allocator;

    Batches(SqlService sql, BufferAllocator allocator) {
        this.sql = sql;
        this.allocator = allocator;
    }

    static Thread thread(Runnable task) {
        Thread thread = new Thread(null, task, "flight", SqlService.STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }

    static FlightRuntimeException worded(RuntimeException failure) {
        if (failure instanceof FlightRuntimeException worded) {
            return worded;
        }
        if (!(failure instanceof StreamhouseException known)) {
            LOG.error("A Flight call failed", failure);
            return CallStatus.INTERNAL
                    .withDescription("The server failed. Its log has the cause.")
                    .toRuntimeException();
        }
        CallStatus status =
                switch (known.code().httpStatus()) {
                    case 403 -> CallStatus.UNAUTHORIZED;
                    case 404 -> CallStatus.NOT_FOUND;
                    case 429 -> CallStatus.RESOURCE_EXHAUSTED;
                    case 500 -> CallStatus.INTERNAL;
                    case 503 -> CallStatus.UNAVAILABLE;
                    default -> CallStatus.INVALID_ARGUMENT;
                };
        return status.withDescription(known.code() + ": " + StreamhouseException.describe(known))
                .toRuntimeException();
    }

    /** The columns of a statement, learnt without changing anything. A command has none. */
    Schema schema(Session session, String text) {
        Statement statement = only(text);
        if (statement instanceof Command || statement instanceof Statement.CancelQuery) {
            return new Schema(List.of());
        }
        if (statement instanceof Statement.Query query) {
            return tableSchema(session, query.text());
        }
        try (Answer answer = sql.execute(session, text, null, new Cancellation())) {
            return Vectors.schema(answer.result().columns());
        }
    }

    /** For a small result. */
    List<List<@Nullable Object>> rows(Session session, String text) {
        try (Answer answer = sql.execute(session, text, null, new Cancellation())) {
            return rows(answer.result());
        }
    }

    /** The number of rows written, or zero for another statement. */
    long update(Session session, String text) {
        only(text);
        try (Answer answer = sql.execute(session, text, null, new Cancellation())) {
            return answer.result() instanceof Written written ? written.rows() : 0;
        }
    }

    /** Returns at once: gRPC tells of a cancellation on the thread of the call, which must therefore be free. */
    void stream(Session session, String text, ServerStreamListener listener) {
        only(text);
        Cancellation cancellation = new Cancellation();
        listener.setOnCancelHandler(cancellation::cancel);
        thread(() -> {
                    try {
                        try (Answer answer = sql.execute(session, text, null, cancellation)) {
                            Result result = answer.result();
                            if (result instanceof ArrowResult columnar) {
                                send(columnar, listener, cancellation);
                            } else {
                                Vectors.send(Vectors.schema(result.columns()), rows(result), allocator, listener);
                            }
                        }
                        listener.completed();
                    } catch (RuntimeException e) {
                        listener.error(worded(e));
                    }
                })
                .start();
    }

    private void send(ArrowResult result, ServerStreamListener listener, Cancellation cancellation) {
        try (ArrowReader reader = (ArrowReader) result.reader(allocator, BATCH_ROWS)) {
            if (reader.getVectorSchemaRoot().getSchema().getFields().stream().anyMatch(Batches::hasDictionary)) {
                throw new StreamhouseException(
                        ErrorCode.NOT_SUPPORTED, "An ENUM cannot be sent over Flight", "Cast it to VARCHAR.");
            }
            listener.start(reader.getVectorSchemaRoot());
            while (reader.loadNextBatch()) {
                cancellation.check();
                while (!listener.isReady()) {
                    cancellation.sleep(READY_POLL);
                }
                listener.putNext();
            }
            // An interrupted stream may just end.
            cancellation.check();
        } catch (IOException e) {
            cancellation.check();
            throw result.failure(e);
        }
    }

    private static boolean hasDictionary(Field field) {
        return field.getDictionary() != null || field.getChildren().stream().anyMatch(Batches::hasDictionary);
    }

    /** Of a table or a query. DuckDB makes it, so it is the schema that the batches will have. */
    Schema tableSchema(Session session, String described) {
        String nulls = rows(session, "DESCRIBE " + described).stream()
                .map(column -> "CAST(NULL AS " + column.get(1) + ") AS " + SqlText.name(String.valueOf(column.get(0))))
                .collect(Collectors.joining(", ", "SELECT ", ""));
        try (Answer answer = sql.execute(session, nulls, null, new Cancellation());
                ArrowReader reader = (ArrowReader) ((ArrowResult) answer.result()).reader(allocator, 1)) {
            return reader.getVectorSchemaRoot().getSchema();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<List<@Nullable Object>> rows(Result result) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (@Nullable Object[] row = result.next(); row != null; row = result.next()) {
            rows.add(Arrays.asList(row));
        }
        return rows;
    }

    private static Statement only(String text) {
        List<Statement> statements = Parser.parse(text);
        if (statements.size() != 1
                || statements.get(0) instanceof Statement.Set
                || statements.get(0) instanceof Statement.Reset) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "A Flight call takes one statement, and no SET",
                    "Give schema, tier and freshness as properties of the connection.");
        }
        if (statements.get(0) instanceof Statement.Kql || statements.get(0) instanceof Statement.Promql) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "KQL and PromQL are not supported over Flight",
                    "Send the statement to POST /v1/sql or the Postgres port.");
        }
        return statements.get(0);
    }
}
