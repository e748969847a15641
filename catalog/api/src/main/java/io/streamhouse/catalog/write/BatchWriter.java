package io.streamhouse.catalog.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogClient;
import io.streamhouse.catalog.client.CatalogEndpoint;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * One named writer of one table. The server stores its progress with the rows, so a batch that is sent again is applied
 * once, and every call is repeated for a while if the server is away. For one thread.
 */
public final class BatchWriter {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    /** A batch of any size is one request. */
    private static final Duration TIMEOUT = Duration.ofHours(6);

    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 1_000;
    private static final byte[] END = {-1, -1, -1, -1};

    private final CatalogEndpoint endpoint;
    private final WriteTarget target;
    private final String name;
    private WriteProgress progress;

    private BatchWriter(CatalogEndpoint endpoint, WriteTarget target, String name, WriteProgress progress) {
        this.endpoint = endpoint;
        this.target = target;
        this.name = name;
        this.progress = progress;
    }

    /** Whoever had that name for this table before fails from now on, with {@code WRITER_FENCED}. */
    public static BatchWriter open(CatalogEndpoint endpoint, WriteTarget target, String name) {
        String request = Json.write(new WriteRequest(target, name, 0, WriteBatch.of(0)));
        return new BatchWriter(
                endpoint, target, name, call(endpoint, WriteRequest.OPEN, BodyPublishers.ofString(request)));
    }

    public WriteProgress progress() {
        return progress;
    }

    /** Returns once the rows are durable and visible. A sequence that is stored is skipped; one that leaves a gap is refused. */
    public WriteProgress write(WriteBatch batch, RowSpool rows) {
        byte[] request = request(batch).getBytes(UTF_8);
        byte[] head = ByteBuffer.allocate(Integer.BYTES + request.length)
                .putInt(request.length)
                .put(request)
                .array();
        BodyPublisher body = BodyPublishers.ofInputStream(() -> new SequenceInputStream(Collections.enumeration(
                List.of(new ByteArrayInputStream(head), rows.contents(), new ByteArrayInputStream(END)))));
        progress = call(
                endpoint,
                WriteRequest.WRITE,
                BodyPublishers.fromPublisher(body, head.length + rows.bytes() + END.length));
        return progress;
    }

    /** Says that the table is complete up to a later time, with no new rows. Costs no sync, and a restart forgets it. */
    public void reach(long completeMicros) {
        String request = request(WriteBatch.of(0).completeTo(completeMicros));
        progress = call(endpoint, WriteRequest.REACH, BodyPublishers.ofString(request));
    }

    private String request(WriteBatch batch) {
        return Json.write(new WriteRequest(target, name, progress.epoch(), batch));
    }

    private static WriteProgress call(CatalogEndpoint endpoint, String path, BodyPublisher body) {
        long waitedMillis = 0;
        for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            RuntimeException failure;
            try (InputStream answer = CatalogClient.post(endpoint, path, body, TIMEOUT)) {
                return Json.MAPPER.readValue(answer.readAllBytes(), WriteProgress.class);
            } catch (IOException e) {
                failure = new UncheckedIOException(e);
            } catch (UncheckedIOException e) {
                failure = e;
            } catch (StreamhouseException e) {
                if (e.code() != ErrorCode.UNAVAILABLE) {
                    throw e;
                }
                failure = e;
            }
            if (waitedMillis > PATIENCE.toMillis()) {
                throw failure;
            }
            try {
                Thread.sleep(pause);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw failure;
            }
            waitedMillis += pause;
        }
    }
}
