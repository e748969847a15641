package io.streamhouse.catalog.service.lease;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.store.Migrations;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The lease in PostgreSQL, and the tables beside it that only a shared catalog has. For one thread at a time. */
final class LeaseTable implements LeaseRow, AutoCloseable {
    private static final int FORMAT = 1;
    private static final String CREATE = """
            CREATE TABLE lease (format INTEGER NOT NULL, epoch BIGINT NOT NULL, beat BIGINT NOT NULL, holder TEXT,
                host TEXT NOT NULL, port INTEGER NOT NULL, term_millis BIGINT NOT NULL, serving BOOLEAN NOT NULL);
            INSERT INTO lease VALUES (%d, 0, 0, NULL, '', 0, 0, false);
            CREATE TABLE fence (epoch BIGINT NOT NULL, commits BIGINT NOT NULL);
            INSERT INTO fence VALUES (0, 0);
            CREATE TABLE agreements (name TEXT PRIMARY KEY, value TEXT NOT NULL)""".formatted(FORMAT);

    private interface Call<T> {
        T on(Connection connection) throws SQLException;
    }

    private final SharedDatabase database;
    private final Duration patience;
    private @Nullable Connection connection;

    LeaseTable(SharedDatabase database, Duration patience) {
        this.database = database;
        this.patience = patience;
    }

    /** Makes the tables on first use, and refuses a database that this server must not lead. */
    void prepare(List<Lease.Agreement> agreements) throws SQLException {
        call(open -> {
            open.setAutoCommit(false);
            if (!Boolean.parseBoolean(value(open, "SELECT (to_regclass('lease') IS NOT NULL)::text"))) {
                create(open);
            }
            int format = Integer.parseInt(value(open, "SELECT format FROM lease"));
            if (format > FORMAT) {
                throw new StreamhouseException(
                        ErrorCode.FORMAT_TOO_NEW,
                        "The lease in " + database + " has format version " + format + ", and this build reads up to "
                                + FORMAT,
                        "Run the newer Streamhouse that wrote it.");
            }
            if (Boolean.parseBoolean(value(open, "SELECT (to_regclass('migrations') IS NOT NULL)::text"))) {
                Migrations.version(open);
            }
            for (Lease.Agreement each : agreements) {
                update(open, "INSERT INTO agreements VALUES (?, ?) ON CONFLICT DO NOTHING", each.name(), each.value());
                if (!value(open, "SELECT value FROM agreements WHERE name = ?", each.name())
                        .equals(each.value())) {
                    throw new StreamhouseException(ErrorCode.INVALID_OPTION, each.otherwise(), each.hint());
                }
            }
            open.setAutoCommit(true);
            return format;
        });
    }

    private void create(Connection open) throws SQLException {
        if (!value(open, "SHOW server_encoding").equals("UTF8")) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "The catalog's database " + database + " is not in UTF8",
                    "Create it with ENCODING 'UTF8'.");
        }
        // Servers start together. Whoever gets the lock second finds the tables.
        value(open, "SELECT pg_advisory_xact_lock(hashtext('streamhouse'))::text");
        if (value(open, "SELECT count(*) FROM pg_namespace WHERE nspname = 'streamhouse'")
                .equals("0")) {
            update(open, "CREATE SCHEMA streamhouse");
        }
        if (value(open, "SELECT count(*) FROM pg_tables WHERE schemaname = 'streamhouse' AND tablename = 'lease'")
                .equals("0")) {
            update(open, CREATE);
        }
    }

    @Override
    public State read() throws SQLException {
        return call(open -> {
            try (PreparedStatement query = open.prepareStatement(
                            "SELECT epoch, beat, holder, host, port, term_millis, serving FROM lease");
                    ResultSet row = query.executeQuery()) {
                row.next();
                return new State(
                        row.getLong(1),
                        row.getLong(2),
                        row.getString(3),
                        row.getString(4),
                        row.getInt(5),
                        row.getLong(6),
                        row.getBoolean(7));
            }
        });
    }

    @Override
    public boolean claim(State seen, String holder, Candidate candidate) throws SQLException {
        return call(open -> {
            if (seen.holder() != null) {
                SharedDatabase.endWriters(open, "lease");
            }
            return update(
                    open,
                    "UPDATE lease SET epoch = epoch + 1, holder = ?, host = ?, port = ?, term_millis = ?, serving = false"
                            + " WHERE epoch = ? AND beat = ?",
                    holder,
                    candidate.host(),
                    candidate.port(),
                    candidate.term().toMillis(),
                    seen.epoch(),
                    seen.beat());
        });
    }

    @Override
    public boolean renew(long epoch, boolean serving) throws SQLException {
        return call(
                open -> update(open, "UPDATE lease SET beat = beat + 1, serving = ? WHERE epoch = ?", serving, epoch));
    }

    @Override
    public void release(long epoch) throws SQLException {
        call(open -> update(open, "UPDATE lease SET holder = NULL, serving = false WHERE epoch = ?", epoch));
    }

    private <T> T call(Call<T> call) throws SQLException {
        Connection open = connection == null ? database.connect(patience) : connection;
        connection = open;
        try {
            return call.on(open);
        } catch (SQLException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Says whether it changed a row. */
    private static boolean update(Connection open, String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = open.prepareStatement(sql)) {
            return bind(statement, values).executeUpdate() > 0;
        }
    }

    private static String value(Connection open, String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = open.prepareStatement(sql);
                ResultSet row = bind(statement, values).executeQuery()) {
            row.next();
            return row.getString(1);
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int index = 0; index < values.length; index++) {
            statement.setObject(index + 1, values[index]);
        }
        return statement;
    }

    @Override
    public void close() {
        SharedDatabase.discard(connection);
        connection = null;
    }
}
