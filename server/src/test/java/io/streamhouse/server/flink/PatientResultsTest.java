package io.streamhouse.server.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.highavailability.JobResultEntry;
import org.apache.flink.runtime.highavailability.JobResultStore;
import org.apache.flink.runtime.highavailability.nonha.embedded.EmbeddedJobResultStore;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.junit.jupiter.api.Test;

class PatientResultsTest {
    @Test
    void aResultWhoseAnswerWasLostIsStoredOnceAndFailsNothing() throws Exception {
        JobResultStore store = new PatientResults(
                new EmbeddedJobResultStore() {
                    @Override
                    public CompletableFuture<Void> createDirtyResultAsync(JobResultEntry result) {
                        return super.createDirtyResultAsync(result)
                                .thenCompose(stored -> CompletableFuture.failedFuture(new IOException("S3 is away")));
                    }
                },
                () -> {});
        JobResult result =
                new JobResult.Builder().jobId(new JobID()).netRuntime(1).build();

        store.createDirtyResultAsync(new JobResultEntry(result)).get();

        assertThat(store.getDirtyResults()).containsExactly(result);
    }
}
