package io.streamhouse.connectors.cdc.mysql.connection;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLException;

/** Says what a failure of MySQL means, and how to mend it. */
public final class MySqlErrors {

    private static final int LOG_UNREADABLE = 1236;

    private static final int NO_SUCH_DATABASE = 1049;
    private static final int DATABASE_DENIED = 1044;
    private static final int PRIVILEGE_NEEDED = 1227;
    /** Too many connections, shutting down, too many of the user's connections, an idle connection ended. */
    private static final Set<Integer> OUTAGES = Set.of(1040, 1053, 1203, 1226, 4031);

    private MySqlErrors() {}

    /** Whether the connection or the server failed, rather than the statement. */
    public static boolean isOutage(SQLException failure) {
        String state = Objects.requireNonNullElse(failure.getSQLState(), "");
        return (failure.getErrorCode() <= 0 && !(failure instanceof SQLDataException))
                || state.startsWith("08")
                || state.startsWith("28")
                || OUTAGES.contains(failure.getErrorCode());
    }

    /** Whether the server cannot send on its log. It gives the same code when a later reader takes this one's id. */
    public static boolean isLogUnreadable(SQLException failure) {
        return failure.getErrorCode() == LOG_UNREADABLE && !message(failure).contains("same server_");
    }

    public static String message(SQLException failure) {
        return String.valueOf(failure.getMessage())
                .lines()
                .findFirst()
                .orElse("")
                .replaceAll("^\\(conn=-?\\d+\\) |\\.$", "");
    }

    public static StreamhouseException explain(MySqlUrl url, SQLException failure) {
        String server = "MySQL at " + url.address();
        int code = failure.getErrorCode();
        if (code == NO_SUCH_DATABASE) {
            return new StreamhouseException(
                    ErrorCode.SOURCE_UNREACHABLE,
                    server + " has no database " + url.database(),
                    "Check the name after the last / of the URL; SHOW DATABASES lists them.",
                    failure);
        }
        if (code == DATABASE_DENIED || code == PRIVILEGE_NEEDED) {
            return new StreamhouseException(
                    ErrorCode.SOURCE_MISCONFIGURED, server + " answered: " + message(failure), grants(url), failure);
        }
        if ("28000".equals(failure.getSQLState())) {
            return new StreamhouseException(
                    ErrorCode.SOURCE_AUTHENTICATION_FAILED,
                    server + " refused user " + url.user() + ": " + message(failure),
                    "Check the user and password in the URL, and that the account's host matches this machine.",
                    failure);
        }
        if (isOutage(failure)) {
            Throwable cause = failure.getCause();
            return new StreamhouseException(
                    ErrorCode.SOURCE_UNREACHABLE,
                    server + " cannot be reached: "
                            + (cause instanceof UnknownHostException
                                    ? "no such host"
                                    : cause instanceof IOException
                                            ? StreamhouseException.describe(cause)
                                            : message(failure)),
                    cause instanceof SSLException || message(failure).contains("certificate")
                            ? "Check the URL's ssl-mode and ssl-ca against the server's certificate."
                            : "Check the host and port, and that the server is running and takes connections from this machine.",
                    failure);
        }
        return new StreamhouseException(
                ErrorCode.SOURCE_MISCONFIGURED,
                server + " answered: " + message(failure),
                "The server's own log has the details.",
                failure);
    }

    /** The remedy for a privilege that is missing. */
    public static String grants(MySqlUrl url) {
        return "Run GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + MySqlLink.quote(url.user()) + ".";
    }
}
