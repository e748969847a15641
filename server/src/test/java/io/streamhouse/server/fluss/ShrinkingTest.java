package io.streamhouse.server.fluss;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.fluss.exception.IneligibleReplicaException;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.rpc.messages.AdjustIsrRequest;
import org.apache.fluss.rpc.messages.AdjustIsrResponse;
import org.apache.fluss.rpc.messages.ApiMessage;
import org.apache.fluss.server.entity.AdjustIsrResultForBucket;
import org.apache.fluss.server.utils.ServerRpcMessageUtils;
import org.apache.fluss.server.zk.data.LeaderAndIsr;
import org.junit.jupiter.api.Test;

class ShrinkingTest {
    @Test
    void onlyTheChangeThatLeavesTheLeaderAloneIsRefused() {
        TableBucket alone = new TableBucket(1, 0);
        TableBucket withOne = new TableBucket(2, 0);
        LeaderAndIsr two = new LeaderAndIsr(0, 0, List.of(0, 1), 0, 0);
        AdjustIsrRequest request = ServerRpcMessageUtils.makeAdjustIsrRequest(
                0, Map.of(alone, new LeaderAndIsr(0, 0, List.of(0), 0, 0), withOne, two));

        ApiMessage reply = Shrinking.allowedPart(request, sent -> {
                    assertThat(ServerRpcMessageUtils.getAdjustIsrData((AdjustIsrRequest) sent))
                            .isEqualTo(Map.of(withOne, two));
                    return CompletableFuture.completedFuture(ServerRpcMessageUtils.makeAdjustIsrResponse(
                            List.of(new AdjustIsrResultForBucket(withOne, two))));
                })
                .join();

        assertThat(ServerRpcMessageUtils.getAdjustIsrResponseData((AdjustIsrResponse) reply))
                .hasEntrySatisfying(
                        withOne, result -> assertThat(result.leaderAndIsr()).isEqualTo(two))
                .hasEntrySatisfying(
                        alone,
                        result -> assertThat(result.getError().exception())
                                .isInstanceOf(IneligibleReplicaException.class));
    }
}
