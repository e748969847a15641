package io.streamhouse.catalog.service.lease;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The right to lead, which one of the servers has at a time. A thread of its own contends for it and renews it. */
public final class Lease implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
    private static final int RENEWALS_PER_TERM = 5;
    private static final int LOOKS_PER_TERM = 20;
    private static final long RETRY_MILLIS = 1_000;

    /** What all servers of one catalog must have alike, and what to say to one that has not. The first server sets it. */
    public record Agreement(String name, String value, String otherwise, String hint) {}

    /**
     * The server that has the lease.
     *
     * @param serving whether statements run there, and it has not been silent for long
     */
    public record Holder(long epoch, String host, int port, boolean serving) {}

    private final SharedDatabase database;
    private final Candidate candidate;
    private final LeaseTable table;
    private final Election election;
    private final Thread thread = new Thread(this::run, "lease");
    private final Object changed = new Object();
    private final Semaphore prompt = new Semaphore(0);
    private final CompletableFuture<Long> elected = new CompletableFuture<>();
    private final CompletableFuture<String> lost = new CompletableFuture<>();
    private volatile long servedNanos;
    private volatile boolean everServed;
    private volatile boolean serving;
    private volatile boolean closed;

    public Lease(SharedDatabase database, Candidate candidate) {
        this.database = database;
        this.candidate = candidate;
        table = new LeaseTable(
                database, Duration.ofSeconds(Math.max(2, candidate.term().toSeconds() / 2)));
        election = new Election(table, candidate, System::nanoTime, System::currentTimeMillis);
    }

    /** Waits for the database for as long as it is out of reach, and checks that this server may use it. */
    public void join(List<Agreement> agreements) throws InterruptedException {
        for (boolean first = true; ; first = false) {
            try {
                table.prepare(agreements);
                return;
            } catch (SQLException e) {
                // A login that is refused, a database that is not there, and a privilege that is missing.
                if (String.valueOf(e.getSQLState()).matches("(28|3D|42)...|08004")) {
                    throw new StreamhouseException(
                            ErrorCode.INVALID_OPTION,
                            "The catalog's database " + database + " cannot be used: " + e.getMessage(),
                            "Check catalog.url and catalog.password, and that the user owns the database.",
                            e);
                }
                if (first) {
                    LOG.warn("Waiting for the catalog's database {}: {}", database, e.getMessage());
                }
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    /** Starts to contend. The result is completed, on the lease's thread, with the epoch that this server wins. */
    public CompletableFuture<Long> contend() {
        thread.setDaemon(true);
        thread.start();
        return elected;
    }

    /** Completed with the reason, if this server has led and must not go on. */
    public CompletableFuture<String> lost() {
        return lost;
    }

    private void run() {
        boolean failing = false;
        while (!closed && !lost.isDone()) {
            try {
                election.step(serving);
                note();
                if (failing) {
                    LOG.info("The catalog's database answers again");
                }
                failing = false;
            } catch (SQLException | RuntimeException e) {
                if (!failing) {
                    LOG.warn("The catalog's database {} does not answer: {}", database, e.getMessage());
                }
                failing = true;
            }
            wake();
            int perTerm = election.epoch() == 0 || failing ? LOOKS_PER_TERM : RENEWALS_PER_TERM;
            try {
                if (prompt.tryAcquire(candidate.term().toNanos() / perTerm, TimeUnit.NANOSECONDS)) {
                    prompt.drainPermits();
                }
            } catch (InterruptedException e) {
                break;
            }
        }
        try (table) {
            election.resign();
        } catch (SQLException e) {
            LOG.warn("The lease could not be given up, and will run out: {}", e.getMessage());
        }
    }

    private void note() {
        if (election.isDeposed()) {
            forfeit("another server has taken over");
        } else if (election.epoch() != 0) {
            elected.complete(election.epoch());
        }
        if (holder().filter(Holder::serving).isPresent()) {
            servedNanos = System.nanoTime();
            everServed = true;
        }
    }

    private void wake() {
        synchronized (changed) {
            changed.notifyAll();
        }
    }

    /** Says that this server must not go on as the leader. */
    public void forfeit(String reason) {
        lost.complete(reason);
        wake();
    }

    /** Tells the other servers whether statements run here, and returns the time in which they will have seen it. */
    public Duration serve(boolean now) {
        serving = now;
        prompt.release();
        return candidate.term().dividedBy(RENEWALS_PER_TERM);
    }

    /** As far as this server knows. */
    public Optional<Holder> holder() {
        if (election.epoch() != 0) {
            return Optional.of(new Holder(election.epoch(), candidate.host(), candidate.port(), serving && isHeld()));
        }
        Election.Sighting seen = election.seen();
        if (seen == null || seen.state().holder() == null) {
            return Optional.empty();
        }
        LeaseRow.State state = seen.state();
        // An earlier process of this server may have left the lease with this address.
        boolean gone = state.host().equals(candidate.host()) && state.port() == candidate.port();
        boolean silent = seen.unchangedNanos() > seen.termNanos() / 2;
        return Optional.of(new Holder(state.epoch(), state.host(), state.port(), state.serving() && !gone && !silent));
    }

    /** Whether the database has shown, that recently, that some server runs statements. */
    public boolean wasServedWithin(Duration time) {
        return everServed && System.nanoTime() - servedNanos < time.toNanos();
    }

    /** Whether this server leads, and no other can have taken over. */
    public boolean isHeld() {
        return election.isHeld() && !closed && !lost.isDone();
    }

    /** Returns once {@link #isHeld}, however long the database is away. It throws if that will never be. */
    public void awaitHeld() {
        if (isHeld()) {
            return;
        }
        try {
            synchronized (changed) {
                while (!isHeld()) {
                    if (closed || lost.isDone()) {
                        throw notLeading();
                    }
                    changed.wait();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw notLeading();
        }
    }

    private static StreamhouseException notLeading() {
        return new StreamhouseException(
                ErrorCode.UNAVAILABLE, "This server is stopping, or no longer leads", "Try again in a few seconds.");
    }

    /** The one that this server has won, or 0. */
    public long epoch() {
        return election.epoch();
    }

    public SharedDatabase database() {
        return database;
    }

    /** Gives the lease up, so that another server takes over at once. */
    @Override
    public void close() {
        closed = true;
        prompt.release();
        wake();
        if (thread.getState() == Thread.State.NEW) {
            table.close();
            return;
        }
        try {
            thread.join(candidate.term().toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
