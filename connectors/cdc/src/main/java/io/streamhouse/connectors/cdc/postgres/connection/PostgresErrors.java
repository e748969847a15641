package io.streamhouse.connectors.cdc.postgres.connection;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Says what a failure of Postgres means, and how to mend it. */
public final class PostgresErrors {
    public static final String NO_SUCH_DATABASE = "3D000";

    /** The driver gives these faults no state of their own. */
    private static final Pattern TLS = Pattern.compile("\\bSSL\\b|sslmode|hostnameverifier");

    private PostgresErrors() {}

    /** Whether the connection or the server failed, rather than the statement. */
    public static boolean isOutage(SQLException failure) {
        String state = state(failure);
        return state.isEmpty() || Stream.of("08", "28", "3D", "53", "57P", "58").anyMatch(state::startsWith);
    }

    public static String state(SQLException failure) {
        return Objects.requireNonNullElse(failure.getSQLState(), "");
    }

    /** The server's own line, without its details, which may quote rows. */
    public static String message(SQLException failure) {
        ServerErrorMessage server = failure instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
        String message = server != null ? server.getMessage() : failure.getMessage();
        return String.valueOf(message).lines().findFirst().orElse("").replaceAll("\\.$", "");
    }

    public static StreamhouseException explain(PostgresUrl url, SQLException failure) {
        String state = state(failure);
        String server = "Postgres at " + url.address();
        if (state.equals(NO_SUCH_DATABASE)) {
            return new StreamhouseException(
                    ErrorCode.SOURCE_UNREACHABLE,
                    server + " has no database " + url.database(),
                    "Check the name after the last / of the URL; psql -l lists the databases.",
                    failure);
        }
        if (state.startsWith("28") || message(failure).contains("no password was provided")) {
            return new StreamhouseException(
                    ErrorCode.SOURCE_AUTHENTICATION_FAILED,
                    server + " refused user " + url.user() + ": " + message(failure),
                    "Check the user and password in the URL, and that pg_hba.conf lets this machine in.",
                    failure);
        }
        if (TLS.matcher(message(failure)).find()) {
            return new StreamhouseException(
                    ErrorCode.SOURCE_MISCONFIGURED,
                    "TLS with " + server + " failed: "
                            + (failure.getCause() == null
                                    ? message(failure)
                                    : StreamhouseException.describe(failure.getCause())),
                    "Check sslmode, that sslrootcert holds the authority which signed the server's certificate, and that the files are on Streamhouse's machine.",
                    failure);
        }
        if (isOutage(failure)) {
            Throwable cause = failure.getCause();
            String why = cause instanceof UnknownHostException
                    ? "no such host"
                    : cause instanceof IOException ? StreamhouseException.describe(cause) : message(failure);
            return new StreamhouseException(
                    ErrorCode.SOURCE_UNREACHABLE,
                    server + " cannot be reached: " + why,
                    "Check the host and port, and that the server is running and takes connections from this machine.",
                    failure);
        }
        return new StreamhouseException(
                ErrorCode.SOURCE_MISCONFIGURED,
                server + " answered: " + message(failure),
                "The server's own log has the details.",
                failure);
    }
}
