package io.streamhouse.storage.hot.fluss;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.storage.hot.LogLostException;
import io.streamhouse.storage.hot.LogRecord;
import io.streamhouse.storage.row.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.memory.MemorySegment;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.record.LogRecordBatch;
import org.apache.fluss.record.LogRecordBatchFormat;
import org.apache.fluss.record.MemoryLogRecords;
import org.apache.fluss.rpc.messages.FetchLogRequest;
import org.apache.fluss.rpc.messages.FetchLogResponse;
import org.apache.fluss.rpc.messages.PbFetchLogRespForBucket;
import org.apache.fluss.rpc.protocol.ApiKeys;
import org.apache.fluss.rpc.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Reads one range of a changelog, fetching the next part while the caller works on this one. It goes by the offsets of
 * batches, not of records: deleting an absent key leaves a batch that takes an offset and holds no record.
 */
final class RangeReader {
    private static final int SMALLEST_FETCH_BYTES = 16 << 10;
    private static final int LARGEST_FETCH_BYTES = 1 << 20;
    private static final int GUESSED_RECORD_BYTES = 256;

    /** A record starts with its length, which does not count itself, and its kind. */
    private static final int RECORD_HEADER_BYTES = Integer.BYTES + Byte.BYTES;

    private final Cluster cluster;
    private final long generationId;
    private final RowLayout layout;
    private final OffsetRange range;
    private int fetchBytes;
    private @Nullable Reply<FetchLogResponse> ahead;

    RangeReader(Cluster cluster, long generationId, RowLayout layout, OffsetRange range) {
        this.cluster = cluster;
        this.generationId = generationId;
        this.layout = layout;
        this.range = range;
        long records = Math.min(range.to() - range.from(), LARGEST_FETCH_BYTES / GUESSED_RECORD_BYTES);
        this.fetchBytes = (int) Math.max(records * GUESSED_RECORD_BYTES, SMALLEST_FETCH_BYTES);
    }

    /** The whole batches of one reply, which lie one after the other from the start of {@code bytes}. */
    private record Part(MemorySegment bytes, List<LogRecordBatch> batches, long nextOffset) {}

    void read(Consumer<LogRecord> records) {
        long next = range.from();
        while (next < range.to()) {
            long from = next;
            Part part = cluster.withLeader(generationId, (patience, route) -> fetch(patience, route, from));
            emit(part, records);
            next = part.nextOffset();
        }
    }

    /** Gives the records up to the log's end if one reply holds them all and the range reaches that far, and else none. */
    boolean readToEnd(Consumer<LogRecord> records) {
        fetchBytes = SMALLEST_FETCH_BYTES;
        PbFetchLogRespForBucket reply = cluster.withLeader(
                generationId,
                (patience, route) -> bucket(send(route, range.from()).await(patience)));
        if (reply.hasErrorCode()
                || reply.hasRemoteLogFetchInfo()
                || reply.getHighWatermark() < range.from()
                || reply.getHighWatermark() > range.to()) {
            return false;
        }
        Part part = part(reply, range.from());
        if (part.nextOffset() < reply.getHighWatermark()) {
            return false;
        }
        emit(part, records);
        return true;
    }

    private void emit(Part part, Consumer<LogRecord> records) {
        int position = 0;
        for (LogRecordBatch batch : part.batches()) {
            emit(part.bytes(), position, batch, records);
            position += batch.sizeInBytes();
        }
    }

    private static PbFetchLogRespForBucket bucket(FetchLogResponse reply) {
        return reply.getTablesRespAt(0).getBucketsRespAt(0);
    }

    private Part fetch(Patience patience, Cluster.Route route, long from) {
        Reply<FetchLogResponse> sent = ahead == null ? send(route, from) : ahead;
        ahead = null;
        PbFetchLogRespForBucket reply = bucket(sent.await(patience));
        if (reply.hasErrorCode() && reply.getErrorCode() == Errors.LOG_OFFSET_OUT_OF_RANGE_EXCEPTION.code()) {
            // The end tells which side was missed: a trim moves the start only after it has deleted the files.
            throw from < FlussTable.offset(cluster, patience, route, OffsetSpec.LIST_LATEST_OFFSET)
                    ? new LogLostException(
                            "The changelog of generation " + generationId + " no longer has offset " + from)
                    : endsEarly();
        }
        if (Cluster.checked(reply).hasRemoteLogFetchInfo()) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "Fluss has moved part of a changelog to its remote storage",
                    "Run Fluss with remote.log.task-interval-duration set to 0.");
        }
        Part part = part(reply, from);
        if (part.nextOffset() <= from) {
            throw endsEarly();
        }
        if (part.nextOffset() < range.to()) {
            fetchBytes = Math.min(4 * fetchBytes, LARGEST_FETCH_BYTES);
            ahead = send(route, part.nextOffset());
        }
        return part;
    }

    private Part part(PbFetchLogRespForBucket reply, long from) {
        byte[] bytes = reply.hasRecords() ? reply.getRecords() : new byte[0];
        List<LogRecordBatch> batches = new ArrayList<>();
        long next = from;
        for (LogRecordBatch batch : MemoryLogRecords.pointToBytes(bytes).batches()) {
            if (next >= range.to()) {
                break;
            }
            if (!batch.isValid() || batch.baseLogOffset() > next) {
                throw new StreamhouseException(
                        ErrorCode.INTERNAL_ERROR,
                        "The changelog of generation " + generationId + " is damaged at offset " + next,
                        "Check the disk, and copy the table again.");
            }
            batches.add(batch);
            next = batch.nextLogOffset();
        }

        return new Part(MemorySegment.wrap(bytes), batches, next);
    }

    /** The server always sends one whole batch, however large, and does not wait for more. */
    private Reply<FetchLogResponse> send(Cluster.Route route, long from) {
        FetchLogRequest request = new FetchLogRequest()
                .setFollowerServerId(FlussTable.NOT_A_FOLLOWER)
                .setMaxBytes(fetchBytes)
                .setMinBytes(0)
                .setMaxWaitMs(0);
        request.addTablesReq()
                .setTableId(route.tableId())
                .setProjectionPushdownEnabled(false)
                .addBucketsReq()
                .setBucketId(Cluster.BUCKET)
                .setFetchOffset(from)
                .setMaxFetchBytes(fetchBytes);
        return cluster.send(route, ApiKeys.FETCH_LOG, request, FetchLogResponse.class);
    }

    private StreamhouseException endsEarly() {
        return new StreamhouseException(
                ErrorCode.INTERNAL_ERROR,
                "The changelog of generation " + generationId + " ends before offset " + range.to(),
                "If the hot tier's files were replaced or damaged, copy the table again.");
    }

    /** Fluss's own iterator builds a new decoder for every record. */
    private void emit(MemorySegment bytes, int batchPosition, LogRecordBatch batch, Consumer<LogRecord> records) {
        int position = batchPosition + LogRecordBatchFormat.recordBatchHeaderSize(batch.magic());
        long end = Math.min(batch.baseLogOffset() + batch.getRecordCount(), range.to());
        for (long offset = batch.baseLogOffset(); offset < end; offset++) {
            int size = Integer.BYTES + bytes.getInt(position);
            if (offset >= range.from()) {
                Version version = layout.decode(bytes, position + RECORD_HEADER_BYTES, size - RECORD_HEADER_BYTES);
                records.accept(new LogRecord(offset, kind(bytes.get(position + Integer.BYTES)), version));
            }
            position += size;
        }
    }

    private static LogRecord.Kind kind(byte stored) {
        return switch (ChangeType.fromByteValue(stored)) {
            case INSERT, APPEND_ONLY -> LogRecord.Kind.INSERT;
            case UPDATE_BEFORE -> LogRecord.Kind.UPDATE_BEFORE;
            case UPDATE_AFTER -> LogRecord.Kind.UPDATE_AFTER;
            case DELETE -> LogRecord.Kind.DELETE;
        };
    }
}
