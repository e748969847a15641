package io.streamhouse.server.fluss;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.fluss.rpc.messages.AdjustIsrRequest;
import org.apache.fluss.rpc.messages.AdjustIsrResponse;
import org.apache.fluss.rpc.messages.ApiMessage;
import org.apache.fluss.rpc.messages.PbAdjustIsrReqForTable;
import org.apache.fluss.rpc.messages.PbAdjustIsrRespForTable;
import org.apache.fluss.rpc.protocol.Errors;

/**
 * Keeps a leader from declaring itself the only replica in sync, as it does after any stall of its own. It could take no write that
 * way, and if it then failed, the others could not be elected though they have all that was acknowledged.
 */
final class Shrinking {
    private Shrinking() {}

    /** Sends the other changes on. Each refused one is tried again when the leader next looks at its followers. */
    static CompletableFuture<ApiMessage> allowedPart(
            AdjustIsrRequest request, Function<ApiMessage, CompletableFuture<ApiMessage>> send) {
        Map<Boolean, List<PbAdjustIsrReqForTable>> alone = request.getTablesReqsList().stream()
                .collect(Collectors.partitioningBy(
                        table -> table.getBucketsReqsList().stream().allMatch(bucket -> bucket.getNewIsrsCount() < 2)));
        return send.apply(new AdjustIsrRequest()
                        .setServerId(request.getServerId())
                        .addAllTablesReqs(requireNonNull(alone.get(false))))
                .thenApply(reply -> {
                    for (PbAdjustIsrReqForTable table : requireNonNull(alone.get(true))) {
                        PbAdjustIsrRespForTable refused =
                                ((AdjustIsrResponse) reply).addTablesResp().setTableId(table.getTableId());
                        table.getBucketsReqsList()
                                .forEach(bucket -> refused.addBucketsResp()
                                        .setBucketId(bucket.getBucketId())
                                        .setErrorCode(Errors.INELIGIBLE_REPLICA_EXCEPTION.code()));
                    }
                    return reply;
                });
    }
}
