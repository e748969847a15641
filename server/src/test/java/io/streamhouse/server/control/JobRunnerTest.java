package io.streamhouse.server.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.client.DuplicateJobSubmissionException;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.junit.jupiter.api.Test;

class JobRunnerTest {
    private static final int SUBJECTS = 3;

    private record Wanted(long subjectId) implements Job {
        @Override
        public String name() {
            return "job " + subjectId;
        }

        @Override
        public String kind() {
            return "test";
        }

        @Override
        public boolean slowToBuild() {
            return false;
        }

        @Override
        public JobGraph build(boolean afresh) {
            return new JobGraph(name());
        }

        @Override
        public boolean startsAfresh(Throwable failure, int failures) {
            return false;
        }
    }

    /** Flink's rules for ids and cancellation, with answers that get lost. */
    private static final class Cluster implements JobCluster {
        final Map<JobID, JobStatus> jobs = new LinkedHashMap<>();
        final Set<JobID> unlisted = new HashSet<>();
        final List<JobID> twice = new ArrayList<>();
        boolean losesAnswers;
        int submitted;

        List<JobID> live(long subject) {
            return jobs.keySet().stream()
                    .filter(id -> ids(0).owns(id)
                            && JobIds.subject(id) == subject
                            && !jobs.get(id).isTerminalState())
                    .toList();
        }

        @Override
        public CompletableFuture<List<Listed>> list() {
            List<Listed> listed = jobs.entrySet().stream()
                    .filter(job -> !unlisted.contains(job.getKey()))
                    .map(job -> new Listed(job.getKey(), job.getValue(), false))
                    .toList();
            jobs.replaceAll((id, status) -> status == JobStatus.CANCELLING ? JobStatus.CANCELED : status);
            return CompletableFuture.completedFuture(listed);
        }

        @Override
        public CompletableFuture<?> submit(JobGraph graph) {
            JobID id = graph.getJobID();
            if (jobs.containsKey(id)) {
                return CompletableFuture.failedFuture(DuplicateJobSubmissionException.of(id));
            }
            twice.addAll(live(JobIds.subject(id)));
            jobs.put(id, JobStatus.RUNNING);
            submitted++;
            return losesAnswers
                    ? CompletableFuture.failedFuture(new TimeoutException())
                    : CompletableFuture.completedFuture(id);
        }

        @Override
        public CompletableFuture<JobResult> result(JobID id) {
            return CompletableFuture.failedFuture(new IllegalStateException("it broke"));
        }

        @Override
        public CompletableFuture<?> cancel(JobID id) {
            jobs.put(id, JobStatus.CANCELLING);
            return CompletableFuture.completedFuture(id);
        }

        @Override
        public Map<String, String> clientOptions() {
            return Map.of();
        }

        @Override
        public void close() {}
    }

    private final Cluster cluster = new Cluster();
    private final Set<Long> wanted = new TreeSet<>();
    private Instant now = Instant.EPOCH;
    private int edition;
    private JobRunner leader = newLeader();

    private static JobIds ids(int edition) {
        return JobIds.of("secret", "edition " + edition);
    }

    private JobRunner newLeader() {
        return new JobRunner(cluster, ids(edition), () -> now);
    }

    private Set<Long> rounds(int count) throws InterruptedException {
        Set<Long> stopping = Set.of();
        for (int round = 0; round < count; round++) {
            now = now.plusSeconds(10);
            stopping = leader.converge(
                    leader.list(), wanted.stream().<Job>map(Wanted::new).toList(), id -> false, id -> true);
        }
        return stopping;
    }

    @Property(tries = 40, seed = "10", shrinking = ShrinkingMode.OFF)
    void eachWantedJobRunsOnceWhateverLeadersAndFlinkDo(@ForAll long seed) throws InterruptedException {
        new JobRunnerTest().simulate(new Random(seed));
    }

    private void simulate(Random random) throws InterruptedException {
        JobID foreign = JobIds.of("another catalog's", "edition 0").id(1, 0);
        cluster.jobs.put(foreign, JobStatus.RUNNING);
        for (int step = 0; step < 60; step++) {
            long subject = random.nextInt(SUBJECTS);
            List<JobID> live = cluster.live(subject);
            switch (random.nextInt(8)) {
                case 0, 1 -> wanted.add(subject);
                case 2 -> wanted.remove(subject);
                case 3 -> live.forEach(id -> cluster.jobs.put(id, JobStatus.FAILED));
                case 4 -> cluster.losesAnswers = !cluster.losesAnswers;
                case 5 -> cluster.jobs.values().removeIf(JobStatus::isTerminalState);
                case 6 -> {
                    edition += random.nextInt(2);
                    leader = newLeader();
                }
                default -> {
                    if (wanted.contains(subject)
                            && live.stream().allMatch(id -> cluster.jobs.get(id) == JobStatus.RUNNING)) {
                        cluster.unlisted.addAll(live);
                        rounds(6);
                        cluster.unlisted.clear();
                    }
                }
            }
            Set<Long> stopping = rounds(1);
            assertThat(wanted.contains(subject)
                            || stopping.contains(subject)
                            || cluster.live(subject).isEmpty())
                    .isTrue();
        }
        assertThat(rounds(10)).isEmpty();
        assertThat(cluster.twice).isEmpty();
        assertThat(cluster.jobs).containsEntry(foreign, JobStatus.RUNNING);
        for (long subject = 0; subject < SUBJECTS; subject++) {
            assertThat(cluster.live(subject))
                    .hasSize(wanted.contains(subject) ? 1 : 0)
                    .allMatch(ids(edition)::isCurrent);
        }
    }

    @Test
    void aNewLeaderAdoptsJobsAndCancelsNoneBeforeItKnowsWhatIsWanted() throws InterruptedException {
        wanted.add(1L);
        rounds(2);
        List<JobID> running = cluster.live(1);

        leader = newLeader();
        leader.converge(leader.list(), List.of(), id -> true, id -> true);
        cluster.jobs.put(ids(edition).id(1, 7), JobStatus.RUNNING);
        rounds(3);

        assertThat(cluster.live(1)).hasSize(1).isEqualTo(running);
        assertThat(cluster.submitted).isEqualTo(1);
        assertThat(leader.seen()).containsExactly(new JobRunner.Seen(new Wanted(1), "running", null, 0));
    }

    @Test
    void anIdThatFlinkRemembersAndNoLongerListsIsPassedOver() throws InterruptedException {
        cluster.jobs.put(ids(edition).id(1, 0), JobStatus.FAILED);
        cluster.unlisted.addAll(cluster.jobs.keySet());
        wanted.add(1L);
        rounds(70);

        assertThat(cluster.live(1)).hasSize(1);
    }
}
