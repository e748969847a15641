package io.streamhouse.server.fluss;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.fluss.cluster.ServerNode;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.record.LogRecordBatch;
import org.apache.fluss.record.LogRecords;
import org.apache.fluss.record.MemoryLogRecords;
import org.apache.fluss.rpc.RpcClient;
import org.apache.fluss.rpc.messages.AdjustIsrRequest;
import org.apache.fluss.rpc.messages.ApiMessage;
import org.apache.fluss.rpc.messages.ErrorMessage;
import org.apache.fluss.rpc.messages.FetchLogRequest;
import org.apache.fluss.rpc.messages.FetchLogResponse;
import org.apache.fluss.rpc.messages.ListOffsetsRequest;
import org.apache.fluss.rpc.messages.ListOffsetsResponse;
import org.apache.fluss.rpc.messages.PbFetchLogReqForBucket;
import org.apache.fluss.rpc.messages.PbFetchLogReqForTable;
import org.apache.fluss.rpc.protocol.ApiError;
import org.apache.fluss.rpc.protocol.ApiKeys;
import org.apache.fluss.server.log.FetchIsolation;
import org.apache.fluss.server.log.ListOffsetsParam;
import org.apache.fluss.server.replica.Replica;
import org.apache.fluss.shaded.netty4.io.netty.util.ReferenceCountUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A tablet server's connections to the other servers.
 *
 * <p>Under each new leader, a follower {@linkplain CommonLog compares logs} before its first fetch, which would count as its
 * acknowledgement. Until they agree it asks for an offset that no log has. Fluss then asks for the leader's end and cuts the follower's
 * log there, under its own locks, and is told the end of what the two have in common.
 */
@SuppressWarnings("try") // It is closed with the other parts.
final class Links implements RpcClient {
    private static final Logger LOG = LoggerFactory.getLogger(Links.class);
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(5);
    private static final int CLIENT = -1;

    private record Term(int leader, int epoch) {}

    private final RpcClient client;
    private final Function<TableBucket, Optional<Replica>> replicas;
    private final Map<Replica, Term> agreed = Collections.synchronizedMap(new WeakHashMap<>());
    private final Map<String, ServerNode> called = new ConcurrentHashMap<>();

    Links(RpcClient client, Function<TableBucket, Optional<Replica>> replicas) {
        this.client = client;
        this.replicas = replicas;
    }

    /** Fails the calls to servers that are gone. One that froze would hold them, and with them the next change of leader, for long. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing fails the calls on it.
    void hangUpOn(Predicate<ServerNode> gone) {
        for (ServerNode server : List.copyOf(called.values())) {
            if (gone.test(server)) {
                called.remove(server.uid());
                client.disconnect(server.uid());
            }
        }
    }

    @Override
    public CompletableFuture<ApiMessage> sendRequest(ServerNode server, ApiKeys api, ApiMessage request) {
        called.put(server.uid(), server);
        if (request instanceof AdjustIsrRequest change) {
            return Shrinking.allowedPart(change, allowed -> client.sendRequest(server, api, allowed));
        } else if (request instanceof FetchLogRequest fetch) {
            for (PbFetchLogReqForTable table : fetch.getTablesReqsList()) {
                for (PbFetchLogReqForBucket bucket : table.getBucketsReqsList()) {
                    if (!replicas.apply(new TableBucket(table.getTableId(), bucket.getBucketId()))
                            .map(replica -> mayFetch(replica, server))
                            .orElse(true)) {
                        bucket.setFetchOffset(Long.MAX_VALUE);
                    }
                }
            }
        } else if (request instanceof ListOffsetsRequest offsets
                && offsets.getOffsetType() == ListOffsetsParam.LATEST_OFFSET_TYPE) {
            Replica replica = replicas.apply(new TableBucket(offsets.getTableId(), offsets.getBucketIdAt(0)))
                    .orElseThrow();
            ListOffsetsResponse reply = new ListOffsetsResponse();
            reply.addBucketsResp().setBucketId(offsets.getBucketIdAt(0)).setOffset(compare(replica, server));
            return CompletableFuture.completedFuture(reply);
        }
        return client.sendRequest(server, api, request);
    }

    private boolean mayFetch(Replica replica, ServerNode leader) {
        Term term = new Term(leader.id(), replica.getLeaderEpoch());
        if (replica.getLocalLogEndOffset() == 0) {
            agreed.put(replica, term);
        }
        return term.equals(agreed.get(replica));
    }

    private long compare(Replica replica, ServerNode leader) {
        Term term = new Term(leader.id(), replica.getLeaderEpoch());
        TableBucket bucket = replica.getTableBucket();
        CommonLog.Log own = new CommonLog.Log(
                replica.getLocalLogStartOffset(), replica.getLocalLogEndOffset(), offset -> ownBatch(replica, offset));
        CommonLog.Log led = new CommonLog.Log(
                offset(leader, bucket, ListOffsetsParam.EARLIEST_OFFSET_TYPE),
                offset(leader, bucket, ListOffsetsParam.LATEST_OFFSET_TYPE),
                offset -> leadersBatch(leader, bucket, offset));
        long end = CommonLog.end(own, led);
        if (end < own.end()) {
            LOG.info(
                    "Cutting the log of {} from {} to {}, which its leader has too",
                    replica.getTablePath(),
                    own.end(),
                    end);
        } else if (end >= led.start()) {
            agreed.put(replica, term);
        }
        return end;
    }

    private static CommonLog.Batch ownBatch(Replica replica, long offset) {
        try {
            return first(replica.getLogTablet()
                    .read(offset, 1, FetchIsolation.LOG_END, true, null)
                    .getRecords());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private CommonLog.Batch leadersBatch(ServerNode leader, TableBucket bucket, long offset) {
        FetchLogRequest request = new FetchLogRequest()
                .setFollowerServerId(CLIENT)
                .setMaxBytes(1)
                .setMinBytes(0)
                .setMaxWaitMs(0);
        request.addTablesReq()
                .setTableId(bucket.getTableId())
                .setProjectionPushdownEnabled(false)
                .addBucketsReq()
                .setBucketId(bucket.getBucket())
                .setFetchOffset(offset)
                .setMaxFetchBytes(1);
        FetchLogResponse reply = (FetchLogResponse) ask(leader, ApiKeys.FETCH_LOG, request);
        try {
            return first(MemoryLogRecords.pointToBytes(
                    checked(reply.getTablesRespAt(0).getBucketsRespAt(0)).getRecords()));
        } finally {
            ReferenceCountUtil.release(reply.getParsedByteBuf());
        }
    }

    private static CommonLog.Batch first(LogRecords records) {
        LogRecordBatch batch = records.batches().iterator().next();
        return new CommonLog.Batch(
                batch.baseLogOffset(), batch.nextLogOffset(), batch.checksum(), batch.commitTimestamp());
    }

    private long offset(ServerNode leader, TableBucket bucket, int which) {
        ListOffsetsRequest request = new ListOffsetsRequest()
                .setFollowerServerId(CLIENT)
                .setTableId(bucket.getTableId())
                .setBucketIds(new int[] {bucket.getBucket()})
                .setOffsetType(which);
        return checked(((ListOffsetsResponse) ask(leader, ApiKeys.LIST_OFFSETS, request)).getBucketsRespAt(0))
                .getOffset();
    }

    private ApiMessage ask(ServerNode server, ApiKeys api, ApiMessage request) {
        return client.sendRequest(server, api, request)
                .orTimeout(ANSWER_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private static <T extends ErrorMessage> T checked(T reply) {
        if (reply.hasErrorCode()) {
            throw ApiError.fromErrorMessage(reply).exception();
        }
        return reply;
    }

    @Override
    public boolean connect(ServerNode server) {
        return client.connect(server);
    }

    @Override
    public CompletableFuture<Void> disconnect(String uid) {
        return client.disconnect(uid);
    }

    @Override
    public boolean isReady(String uid) {
        return client.isReady(uid);
    }

    @Override
    public void close() throws Exception {
        client.close();
    }
}
