package io.streamhouse.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import io.streamhouse.e2e.Await;
import io.streamhouse.sandbox.Postgres;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Postgres's own logical replication, into a second Postgres. docs/benchmarks.md gives each setting's reason. */
final class PostgresPeer implements Peer {
    private static final String DATABASE = "postgres";
    private static final String APPLIED = """
            SELECT (SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables)
              + (SELECT coalesce(sum(tuples_processed), 0) FROM pg_stat_progress_copy)""";

    private final Postgres replica = Postgres.start(
            "fsync=on",
            "wal_level=replica",
            "shared_buffers=512MB",
            "max_wal_size=16GB",
            "wal_retrieve_retry_interval=20ms");
    private final Session session = connect();
    private final Duration limit;
    private @Nullable Source source;

    PostgresPeer(Duration limit) {
        this.limit = limit;
    }

    private Source source() {
        return requireNonNull(source);
    }

    @Override
    public void prepare(Source source) {
        this.source = source;
        source.session.rows("CREATE PUBLICATION peer FOR ALL TABLES");
        for (Table table : source.tables) {
            session.rows("CREATE TABLE " + table.name() + " (" + table.columnList(type -> type) + ", PRIMARY KEY ("
                    + table.keyList() + "))");
        }
    }

    @Override
    public void copy(Source.Changes rows) {
        session.rows("CREATE SUBSCRIPTION peer CONNECTION '" + source().postgres.url(source().database)
                + "' PUBLICATION peer WITH (binary = true)");
        await(
                0,
                rows,
                () -> session.number("SELECT count(*) FROM pg_subscription_rel WHERE srsubstate IN ('i', 'd')") == 0);
    }

    /** Its statistics come late, so they only tell how far it got. */
    private void await(long before, Source.Changes expected, BooleanSupplier done) {
        try {
            Peer.await(limit, () -> done.getAsBoolean() ? 1 : 0);
        } catch (NotFinished late) {
            throw new NotFinished((double) (session.number(APPLIED) - before) / expected.rows());
        }
    }

    @Override
    public void settle() {
        source().mark();
        Await.until(
                "the replica has caught up",
                () -> session.number("SELECT count(*) FROM pg_subscription_rel WHERE srsubstate <> 'r'") == 0
                        && source().isLastMarkIn(session));
    }

    @Override
    public double drain(Supplier<Source.Changes> backlog) {
        session.rows("ALTER SUBSCRIPTION peer DISABLE");
        Await.until(
                "the replica has paused",
                () -> source().session.number("SELECT count(*) FROM pg_replication_slots WHERE active") == 0);
        Source.Changes changes = backlog.get();
        long before = session.number(APPLIED);
        return Peer.seconds(() -> {
            session.rows("ALTER SUBSCRIPTION peer ENABLE");
            await(before, changes, () -> source().isLastMarkIn(session));
        });
    }

    @Override
    public Session connect() {
        return JdbcSession.to(replica, DATABASE);
    }

    @Override
    public void close() {
        try (replica) {
            session.close();
        }
    }
}
