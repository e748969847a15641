package io.streamhouse.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import io.streamhouse.e2e.Await;
import io.streamhouse.sandbox.Postgres;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A database of a workload, which one system follows and the load changes. */
final class Source implements AutoCloseable {
    private static final String MASTER = "master";

    final Postgres postgres;
    final String database;
    final Workload workload;
    final JdbcSession session;
    final List<Table> tables;
    private long lastMark;

    /** So many changed rows, of which some were updates. */
    record Changes(long rows, long updates) {}

    private Source(Postgres postgres, String database, Workload workload) {
        this.postgres = postgres;
        this.database = database;
        this.workload = workload;
        this.session = JdbcSession.to(postgres, database);
        this.tables = Table.allOf(session);
    }

    /** A Postgres with the workload's data, which is made once for all systems. */
    static Postgres serverWith(Workload workload) {
        Postgres postgres = Postgres.start(
                "track_commit_timestamp=on",
                "shared_buffers=512MB",
                "max_wal_size=16GB",
                "max_connections=200",
                "autovacuum=off");
        try {
            postgres.createDatabase(MASTER);
            workload.create(postgres, MASTER);
            postgres.execute(
                    MASTER,
                    "CREATE SEQUENCE numbers; CREATE TABLE probe (id bigint PRIMARY KEY); INSERT INTO probe VALUES (0)",
                    """
                    CREATE PROCEDURE backlog(wanted bigint, INOUT changes bigint, INOUT transactions bigint) LANGUAGE plpgsql AS $$
                    BEGIN
                      WHILE changes < wanted LOOP
                        changes := changes + change(nextval('numbers'));
                        transactions := transactions + 1;
                        COMMIT;
                      END LOOP;
                    END $$""");
            return postgres;
        } catch (RuntimeException e) {
            postgres.close();
            throw e;
        }
    }

    /** A copy of that data, or for the last system the data itself. */
    static Source in(Postgres postgres, Workload workload, String name, boolean last) {
        if (last) {
            return new Source(postgres, MASTER, workload);
        }
        try (Session server = JdbcSession.to(postgres, "postgres")) {
            boolean choosesStrategy = server.number("SHOW server_version_num") >= 150_000;
            server.rows(
                    "CREATE DATABASE " + name + " TEMPLATE " + MASTER + (choosesStrategy ? " STRATEGY FILE_COPY" : ""));
        }
        return new Source(postgres, name, workload);
    }

    /** Also brings the rows into memory, for every system alike. */
    Changes countRows() {
        return new Changes(
                tables.stream()
                        .mapToLong(table -> session.number("SELECT count(*) FROM " + table.name()))
                        .sum(),
                0);
    }

    /** Commits the workload's transactions as fast as it can, and then a mark. */
    Changes backlog(int rows) {
        List<@Nullable String> done =
                session.rows("CALL backlog(" + rows + ", 0, 0)").get(0);
        mark();
        return new Changes(
                Long.parseLong(requireNonNull(done.get(0))) + 1,
                Long.parseLong(requireNonNull(done.get(1))) * Workload.UPDATES_PER_TRANSACTION);
    }

    /** A system that applies commits in order has all of them once it has this row. */
    void mark() {
        session.rows("INSERT INTO probe VALUES (" + --lastMark + ")");
    }

    boolean isLastMarkIn(Session replica) {
        return replica.number("SELECT count(*) FROM probe WHERE id = " + lastMark) == 1;
    }

    @Override
    public void close() {
        session.close();
        if (!database.equals(MASTER)) {
            try (Session server = JdbcSession.to(postgres, "postgres")) {
                Await.until(
                        "the slots of " + database + " are free",
                        () -> server.number(
                                        "SELECT count(pg_terminate_backend(active_pid)) FROM pg_replication_slots WHERE active")
                                == 0);
                server.rows("DROP DATABASE " + database + " WITH (FORCE)");
            }
        }
    }
}
