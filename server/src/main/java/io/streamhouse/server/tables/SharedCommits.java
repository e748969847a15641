package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.streams.OpenStreams;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lets the work that arrives during one commit share the next, so that many clients cost no more syncs than one. */
final class SharedCommits {
    private static final class Job {
        final Consumer<OpenStreams> work;
        boolean done;

        @Nullable
        RuntimeException failure;

        Job(Consumer<OpenStreams> work) {
            this.work = work;
        }
    }

    private final Consumer<Consumer<OpenStreams>> transaction;
    private List<Job> waiting = new ArrayList<>();
    private boolean committing;

    SharedCommits(Consumer<Consumer<OpenStreams>> transaction) {
        this.transaction = transaction;
    }

    /** Returns once the work, which may run on another thread, is durable. If it throws, all work of its commit fails. */
    void run(Consumer<OpenStreams> work) {
        Job job = new Job(work);
        List<Job> batch = join(job);
        if (!batch.isEmpty()) {
            commit(batch);
        }
        if (job.failure != null) {
            throw job.failure;
        }
    }

    /** The jobs that this thread is to commit; none if another has done its job. */
    private synchronized List<Job> join(Job job) {
        waiting.add(job);
        while (committing && !job.done) {
            try {
                wait();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                waiting.remove(job);
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE, "The server is stopping", "Try again once it is back.", e);
            }
        }
        if (job.done) {
            return List.of();
        }
        committing = true;
        List<Job> batch = waiting;
        waiting = new ArrayList<>();
        return batch;
    }

    private void commit(List<Job> batch) {
        try {
            transaction.accept(streams -> batch.forEach(job -> job.work.accept(streams)));
            finish(batch, null);
        } catch (RuntimeException e) {
            finish(batch, e);
        } catch (Error e) {
            finish(batch, new IllegalStateException("a shared commit failed", e));
        }
    }

    private synchronized void finish(List<Job> batch, @Nullable RuntimeException failure) {
        for (Job job : batch) {
            job.done = true;
            job.failure = failure;
        }
        committing = false;
        notifyAll();
    }
}
