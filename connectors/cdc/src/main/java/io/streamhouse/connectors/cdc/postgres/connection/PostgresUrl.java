package io.streamhouse.connectors.cdc.postgres.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.SecretReferences;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A connection URL as libpq spells it. People paste passwords without escaping them, so the user and password end at the
 * last {@code @} before the host, and no error repeats any part of a URL that could not be read.
 */
public final class PostgresUrl {
    private static final int DEFAULT_PORT = 5432;
    private static final Pattern FORM = Pattern.compile(
            "(?:jdbc:)?postgres(?:ql)?://(?:(?![^@]*[?&]password=)(?<user>[^:/?]*?)(?::(?<password>.*))?@)?"
                    + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/(?<database>[^?@/]*))?(?:\\?(?<query>.*))?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})+");
    /** The driver has others that load classes or write files. */
    private static final Map<String, String> PARAMETERS = Map.of(
            "user",
            "user",
            "password",
            "password",
            "sslmode",
            "sslmode",
            "sslrootcert",
            "sslrootcert",
            "sslcert",
            "sslcert",
            "sslkey",
            "sslkey",
            "sslpassword",
            "sslpassword",
            "channel_binding",
            "channelBinding",
            "connect_timeout",
            "connectTimeout");

    private final String address;
    private final String database;
    private final Map<String, String> parameters;

    private PostgresUrl(String address, String database, Map<String, String> parameters) {
        this.address = address;
        this.database = database;
        this.parameters = parameters;
    }

    public static PostgresUrl parse(String url) {
        Matcher parts = FORM.matcher(SecretReferences.resolve(url.strip(), System::getenv));
        if (!parts.matches()) {
            throw malformed("The URL is not that of a Postgres database");
        }
        int port = parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
        if (port < 1 || port > 65_535) {
            throw malformed("The URL's port is not between 1 and 65535");
        }
        Map<String, String> parameters = new HashMap<>();
        Stream.of("user", "password")
                .filter(name -> parts.group(name) != null)
                .forEach(name -> parameters.put(name, decode(parts.group(name))));
        if (parts.group("query") != null && !parts.group("query").isEmpty()) {
            Arrays.stream(parts.group("query").split("&", -1)).forEach(pair -> addParameter(parameters, pair));
        }
        String user = parameters.getOrDefault("user", "");
        if (user.isEmpty()) {
            throw malformed("The URL names no user");
        }
        String database = Objects.requireNonNullElse(parts.group("database"), "");
        return new PostgresUrl(
                parts.group("host") + ":" + port, database.isEmpty() ? user : decode(database), parameters);
    }

    private static void addParameter(Map<String, String> parameters, String pair) {
        int equals = pair.indexOf('=');
        String name = equals < 0 ? null : PARAMETERS.get(pair.substring(0, equals));
        if (name == null) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The URL has a parameter that is not supported",
                    "The supported ones are " + String.join(", ", new TreeSet<>(PARAMETERS.keySet())) + ".");
        }
        parameters.put(name, decode(pair.substring(equals + 1)));
    }

    /** Unlike a form's decoder, leaves a plus sign and a stray percent sign as they are. */
    private static String decode(String text) {
        return ESCAPES.matcher(text).replaceAll(run -> Matcher.quoteReplacement(URLDecoder.decode(run.group(), UTF_8)));
    }

    private static StreamhouseException malformed(String message) {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST, message, "Write it as 'postgresql://user:password@host:5432/database'.");
    }

    public String user() {
        return parameters.getOrDefault("user", "");
    }

    /** Host and port. */
    public String address() {
        return address;
    }

    public String database() {
        return database;
    }

    String jdbcUrl() {
        return "jdbc:postgresql://" + address + "/" + URLEncoder.encode(database, UTF_8);
    }

    Map<String, String> parameters() {
        return parameters;
    }

    /** Without the password and the parameters. */
    @Override
    public String toString() {
        return "postgresql://" + user() + "@" + address + "/" + database;
    }
}
