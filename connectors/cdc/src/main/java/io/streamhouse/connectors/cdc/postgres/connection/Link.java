package io.streamhouse.connectors.cdc.postgres.connection;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.JdbcLink;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.ssl.DefaultJavaSSLFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to the source. The copy and the log get the same settings, so they spell every value alike. */
public final class Link extends JdbcLink {
    /** Runs inside a transaction. */
    public interface Work<T> {
        T run() throws SQLException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(Link.class);
    private static final String SETTINGS = """
            SET DateStyle = 'ISO, MDY'; SET TimeZone = 'UTC'; SET IntervalStyle = 'postgres'; SET extra_float_digits = 3;
            SET bytea_output = 'hex'; SET search_path = pg_catalog; SET row_security = off; SET synchronous_commit = local;
            SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0;
            SELECT set_config(name, CASE name WHEN 'jit' THEN 'off' ELSE '0' END, false)
            FROM pg_settings WHERE name IN ('jit', 'idle_session_timeout', 'transaction_timeout')""";

    private Link(Connection connection) {
        super(connection);
    }

    /** For statements that answer within the time given, or for as long as it takes if that is zero. */
    public static Link open(PostgresUrl url, Duration patience) throws SQLException {
        return open(url, patience, Map.of());
    }

    /** Speaks the replication protocol. */
    public static Link openReplication(PostgresUrl url, Duration patience) throws SQLException {
        return open(url, patience, Map.of("replication", "database", "preferQueryMode", "simple"));
    }

    private static Link open(PostgresUrl url, Duration patience, Map<String, String> extra) throws SQLException {
        Link link = new Link(connect(url, patience, extra));
        try {
            link.execute(SETTINGS);
            return link;
        } catch (SQLException e) {
            link.close();
            throw e;
        }
    }

    /** A plain connection, with more of the driver's properties. */
    public static Connection connect(PostgresUrl url, Duration patience, Map<String, String> extra)
            throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "ApplicationName",
                "streamhouse",
                "tcpKeepAlive",
                "true",
                "connectTimeout",
                "10",
                "loginTimeout",
                "20",
                "cancelSignalTimeout",
                "2",
                "assumeMinServerVersion",
                "10",
                "socketTimeout",
                Long.toString(patience.toSeconds())));
        properties.putAll(url.parameters());
        properties.putAll(extra);
        url.guard(properties);
        // libpq's word for the authorities that the machine trusts, which is safe only if the host's name is checked.
        if (properties.remove("sslrootcert", "system")) {
            properties.put("sslfactory", DefaultJavaSSLFactory.class.getName());
            properties.put("sslmode", "verify-full");
        }

        return requireNonNull(new Driver().connect(url.jdbcUrl(), properties));
    }

    /** Any name as an identifier. */
    public static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String quote(TableName name) {
        return quote(name.schema()) + "." + quote(name.table());
    }

    /** Commits the work, or rolls it back if it fails. {@code begin} is the statement that opens the transaction. */
    public <T> T transaction(String begin, Work<T> work) throws SQLException {
        try {
            execute(begin);
            T result = work.run();
            execute("COMMIT");
            return result;
        } catch (SQLException | RuntimeException e) {
            try {
                execute("ROLLBACK");
            } catch (SQLException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    @Override
    public long nowMicros() throws SQLException {
        return query("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint", row -> row.getLong(1))
                .get(0);
    }

    public CopyManager copy() throws SQLException {
        return connection().unwrap(PGConnection.class).getCopyAPI();
    }

    /** Ends the connection from any thread, and first its statement, which would otherwise go on waiting in the server. */
    public void cancel() {
        try {
            connection().unwrap(PGConnection.class).cancelQuery();
        } catch (SQLException e) {
            LOG.debug("A statement could not be cancelled", e);
        }
        abort();
    }

    @Override
    public void close() {
        try {
            connection().close();
        } catch (SQLException e) {
            LOG.debug("A connection did not close cleanly", e);
        }
    }
}
