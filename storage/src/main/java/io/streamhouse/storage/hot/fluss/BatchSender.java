package io.streamhouse.storage.hot.fluss;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import org.apache.fluss.exception.FlussRuntimeException;
import org.apache.fluss.exception.KvStorageException;
import org.apache.fluss.exception.TableNotExistException;
import org.apache.fluss.memory.MemorySegment;
import org.apache.fluss.memory.UnmanagedPagedOutputView;
import org.apache.fluss.metadata.KvFormat;
import org.apache.fluss.record.KvRecordBatchBuilder;
import org.apache.fluss.record.bytesview.BytesView;
import org.apache.fluss.row.compacted.CompactedRow;
import org.apache.fluss.rpc.messages.PutKvRequest;
import org.apache.fluss.rpc.messages.PutKvResponse;
import org.apache.fluss.rpc.protocol.ApiKeys;
import org.apache.fluss.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Delivers one writer's batches, one at a time and each exactly once: the server knows a repeat by the writer's id and
 * the batch's sequence number, and answers it with the first one's offset.
 */
final class BatchSender {
    /** An upsert, or without a row a delete. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
    record Write(byte[] key, byte @Nullable [] row) {
        private static final int FRAMING_BYTES = 16;

        long bytes() {
            return FRAMING_BYTES + key.length + (row == null ? 0L : row.length);
        }
    }

    private record Flight(List<Write> writes, Reply<PutKvResponse> reply) {}

    /** Drawing ids spares each writer a write to ZooKeeper. The server takes any that is not negative. */
    private static final SecureRandom WRITER_IDS = new SecureRandom();

    /** Well under the time after which the server forgets an idle writer, and would refuse its next number. */
    private static final Duration LONGEST_IDLE = Duration.ofHours(1);

    private static final int ALL_REPLICAS = -1;
    private static final int REPLICATION_TIMEOUT_MILLIS = 30_000;
    private static final int BATCH_HEADER_BYTES = 64;
    private static final long UNKNOWN = -1;

    private final Cluster cluster;
    private final long generationId;
    private long tableId = UNKNOWN;
    private long writerId;
    private int sequence;
    private Instant lastSent = Instant.EPOCH;
    private long endOffset = UNKNOWN;
    private @Nullable Flight flight;

    BatchSender(Cluster cluster, long generationId) {
        this.cluster = cluster;
        this.generationId = generationId;
    }

    boolean isIdle() {
        return flight == null;
    }

    /** The offset after the last delivered batch. */
    OptionalLong endOffset() {
        return endOffset == UNKNOWN ? OptionalLong.empty() : OptionalLong.of(endOffset);
    }

    /** Waits for the batch before, but not for this one. */
    void send(List<Write> writes) {
        awaitDelivery();
        Instant now = Instant.now();
        if (now.isAfter(lastSent.plus(LONGEST_IDLE)) || sequence > Integer.MAX_VALUE / 2) {
            writerId = WRITER_IDS.nextLong() & Long.MAX_VALUE;
            sequence = 0;
        }
        lastSent = now;
        flight = new Flight(writes, put(new Patience(), writes));
    }

    void awaitDelivery() {
        if (flight != null) {
            deliver(flight.writes(), flight.reply());
            flight = null;
        }
    }

    private void deliver(List<Write> writes, Reply<PutKvResponse> firstReply) {
        Patience patience = new Patience();
        boolean mayHaveArrived = false;
        for (Reply<PutKvResponse> reply = firstReply; ; reply = put(patience, writes)) {
            try {
                endOffset = Cluster.checked(reply.await(patience).getBucketsRespAt(0))
                        .getLogEndOffset();
                sequence++;
                return;
            } catch (KvStorageException outOfBuffers) {
                // The server builds a batch's changelog in a bounded pool, and small writes can replace large rows.
                if (writes.size() > 1 && !mayHaveArrived) {
                    deliverInHalves(writes);
                    return;
                }
                patience.pause(outOfBuffers);
            } catch (FlussRuntimeException failure) {
                mayHaveArrived = true;
                cluster.forget(generationId);
                patience.pauseOrGiveUp(failure);
            }
        }
    }

    private void deliverInHalves(List<Write> writes) {
        int middle = writes.size() / 2;
        for (List<Write> half : List.of(writes.subList(0, middle), writes.subList(middle, writes.size()))) {
            deliver(half, put(new Patience(), half));
        }
    }

    private Reply<PutKvResponse> put(Patience patience, List<Write> writes) {
        try {
            Cluster.Route route = cluster.route(patience, generationId);
            if (tableId != UNKNOWN && tableId != route.tableId()) {
                throw new TableNotExistException("generation " + generationId + " was dropped and created again");
            }
            tableId = route.tableId();
            PutKvRequest request = new PutKvRequest()
                    .setTableId(tableId)
                    .setAcks(ALL_REPLICAS)
                    .setTimeoutMs(REPLICATION_TIMEOUT_MILLIS);
            request.addBucketsReq().setBucketId(Cluster.BUCKET).setRecordsBytesView(encode(route.schemaId(), writes));
            return cluster.send(route, ApiKeys.PUT_KV, request, PutKvResponse.class);
        } catch (FlussRuntimeException failure) {
            return later -> {
                throw failure;
            };
        }
    }

    private BytesView encode(int schemaId, List<Write> writes) {
        int bytes = Math.toIntExact(
                BATCH_HEADER_BYTES + writes.stream().mapToLong(Write::bytes).sum());
        try (KvRecordBatchBuilder batch = KvRecordBatchBuilder.builder(
                schemaId, bytes, new UnmanagedPagedOutputView(bytes), KvFormat.COMPACTED)) {
            // The builder only copies a row's bytes, so the row needs no types.
            CompactedRow carrier = new CompactedRow(new DataType[0]);
            for (Write write : writes) {
                byte[] row = write.row();
                if (row != null) {
                    carrier.pointTo(MemorySegment.wrap(row), 0, row.length);
                }
                batch.append(write.key(), row == null ? null : carrier);
            }
            batch.setWriterState(writerId, sequence);
            return batch.build();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
