package io.streamhouse.storage.hot.fluss;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.cluster.ServerNode;
import org.apache.fluss.rpc.messages.NotifyRemoteLogOffsetsRequest;
import org.apache.fluss.rpc.messages.NotifyRemoteLogOffsetsResponse;
import org.apache.fluss.rpc.protocol.ApiKeys;

/**
 * Frees the start of a changelog. Fluss has no call for that, and its TTL ignores readers and cannot be altered. But a
 * tablet server deletes the segments that its coordinator says are safe in remote storage, once a snapshot of the rows
 * covers them. Our servers run with remote log storage off, and the lake plays its part: we send that notice ourselves.
 */
final class LogTrimming {
    /** Fluss 0.9 never raises it. A later one that does will refuse the notice, and keep the log. */
    private static final int COORDINATOR_EPOCH = 0;

    /** The server takes this start to mean that nothing can be read from remote storage. */
    private static final long NO_REMOTE_LOG = Long.MAX_VALUE;

    private LogTrimming() {}

    static void trim(Cluster cluster, long generationId, long offset) {
        try {
            cluster.withLeader(generationId, (patience, remembered) -> {
                // The followers may have changed, which no request would have noticed.
                Cluster.Route route = cluster.locate(patience, generationId);
                // A server remembers the offset, so one past the end would later free what was not yet written.
                long safe =
                        Math.min(offset, FlussTable.offset(cluster, patience, route, OffsetSpec.LIST_LATEST_OFFSET));
                // A follower that misses the notice gets the next.
                route.followers().forEach(follower -> notify(cluster, follower, route.tableId(), safe));
                return notify(cluster, route.leader(), route.tableId(), safe).await(patience);
            });
        } catch (StreamhouseException failure) {
            if (failure.code() != ErrorCode.TABLE_NOT_FOUND) {
                throw failure;
            }
        }
    }

    private static Reply<?> notify(Cluster cluster, ServerNode server, long tableId, long offset) {
        NotifyRemoteLogOffsetsRequest notice = new NotifyRemoteLogOffsetsRequest()
                .setTableId(tableId)
                .setBucketId(Cluster.BUCKET)
                .setCoordinatorEpoch(COORDINATOR_EPOCH)
                .setRemoteStartOffset(NO_REMOTE_LOG)
                .setRemoteEndOffset(offset);
        return cluster.send(server, ApiKeys.NOTIFY_REMOTE_LOG_OFFSETS, notice, NotifyRemoteLogOffsetsResponse.class);
    }
}
