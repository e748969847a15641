package io.streamhouse.connectors.cdc.mysql.connection;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.JdbcLink;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.mariadb.jdbc.Driver;

/** One connection to the source, with settings that none of the server's own can change. */
public final class MySqlLink extends JdbcLink {
    /** Takes one row of a result. */
    public interface RowConsumer {
        void accept(ResultSet row) throws SQLException, InterruptedException;
    }

    private static final int ROWS_IN_MEMORY = 16;
    private static final String SETTINGS = """
            SET SESSION sql_mode = '', time_zone = '+00:00', autocommit = 1, transaction_isolation = 'REPEATABLE-READ',
              max_execution_time = 0, sql_select_limit = 18446744073709551615, sql_big_selects = 1,
              wait_timeout = 604800, net_write_timeout = 86400, lock_wait_timeout = 86400, completion_type = 0
              /*!80030 , show_gipk_in_create_table_and_information_schema = ON */""";

    private MySqlLink(Connection connection) {
        super(connection);
    }

    /** For statements that answer within the time given, or for as long as it takes if that is zero. */
    public static MySqlLink open(MySqlUrl url, Duration patience) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user", url.user(),
                "password", url.password(),
                "database", url.database(),
                "connectTimeout", "10000",
                "socketTimeout", Long.toString(patience.toMillis()),
                "allowLocalInfile", "false",
                "allowPublicKeyRetrieval", "true",
                "tinyInt1isBit", "false",
                "connectionAttributes", "program_name:streamhouse"));
        // The log's connection would not follow, and the password would go to a host that nobody named.
        properties.put("permitRedirect", "false");
        url.tls().configure(properties);
        url.guard(properties);
        MySqlLink link = new MySqlLink(connect(url, properties));
        try {
            link.execute(SETTINGS);
            return link;
        } catch (SQLException e) {
            link.close();
            throw e;
        }
    }

    private static Connection connect(MySqlUrl url, Properties properties) throws SQLException {
        try {
            return requireNonNull(new Driver().connect("jdbc:mariadb://" + url.address() + "/", properties));
        } catch (SQLException e) {
            if (!url.tls().optional()
                    || !String.valueOf(e.getMessage()).contains("ssl not enabled")
                    || properties.remove("sslMode") == null) {
                throw e;
            }
            return connect(url, properties);
        }
    }

    public boolean isAtLeast(int major, int minor) throws SQLException {
        DatabaseMetaData server = connection().getMetaData();
        return server.getDatabaseMajorVersion() * 100 + server.getDatabaseMinorVersion() >= major * 100 + minor;
    }

    /** Any name as an identifier. */
    public static String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    public static String quote(TableName name) {
        return quote(name.schema()) + "." + quote(name.table());
    }

    /** The one value that the query gives. */
    public String text(String sql) throws SQLException {
        return query(sql, row -> row.getString(1)).get(0);
    }

    @Override
    public long nowMicros() throws SQLException {
        return Long.parseLong(text("SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))"));
    }

    /** Gives a result of any size, a few rows at a time. After a failure the link is of no use. */
    public void stream(String sql, RowConsumer consumer) throws SQLException, InterruptedException {
        // Not closed on a failure, since that would read the rest of the result.
        Statement statement = connection().createStatement();
        statement.setEscapeProcessing(false);
        statement.setFetchSize(ROWS_IN_MEMORY);
        for (ResultSet rows = statement.executeQuery(sql); rows.next(); ) {
            consumer.accept(rows);
        }
        statement.close();
    }

    /** Ends the connection and any statement on it, from any thread. */
    @Override
    public void close() {
        abort();
    }
}
