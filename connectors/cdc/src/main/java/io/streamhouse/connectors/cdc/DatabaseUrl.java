package io.streamhouse.connectors.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.egress.Egress;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The parts of a database's URL. People paste passwords without escaping them, so the user and password end at the last
 * {@code @} before the host, and no error repeats any part of a URL that could not be read.
 *
 * @param database empty if the URL names none
 * @param parameters with {@code user} and any {@code password} among them
 */
public record DatabaseUrl(String host, int port, String database, Map<String, String> parameters) {
    /**
     * How one kind of database spells its URLs.
     *
     * @param schemes the usual one first
     * @param parameters those that are allowed, each with the name that it is given here
     */
    public record Form(String product, List<String> schemes, int defaultPort, Map<String, String> parameters) {
        public StreamhouseException malformed(String message) {
            return new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    message,
                    "Write it as '" + schemes.get(0) + "://user:password@host:" + defaultPort + "/database'.");
        }
    }

    private static final Pattern PARTS = Pattern.compile(
            "(?:jdbc:)?(?<scheme>\\w+)://(?:(?![^@]*[?&]password=)(?<user>[^:/?]*?)(?::(?<password>.*))?@)?"
                    + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/(?<database>[^?@/]*))?(?:\\?(?<query>.*))?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})+");

    public static DatabaseUrl parse(String url, Form form, Egress egress) {
        Matcher parts = PARTS.matcher(egress.fill(url));
        if (!parts.matches() || !form.schemes().contains(parts.group("scheme").toLowerCase(Locale.ROOT))) {
            throw form.malformed("The URL is not that of a " + form.product() + " database");
        }
        int port = parts.group("port") == null ? form.defaultPort() : Integer.parseInt(parts.group("port"));
        if (port < 1 || port > 65_535) {
            throw form.malformed("The URL's port is not between 1 and 65535");
        }
        Map<String, String> parameters = new HashMap<>();
        Stream.of("user", "password")
                .filter(name -> parts.group(name) != null)
                .forEach(name -> parameters.put(name, decode(parts.group(name))));
        if (parts.group("query") != null && !parts.group("query").isEmpty()) {
            Arrays.stream(parts.group("query").split("&", -1)).forEach(pair -> addParameter(parameters, pair, form));
        }
        if (parameters.getOrDefault("user", "").isEmpty()) {
            throw form.malformed("The URL names no user");
        }
        return new DatabaseUrl(
                parts.group("host"), port, decode(Objects.requireNonNullElse(parts.group("database"), "")), parameters);
    }

    private static void addParameter(Map<String, String> parameters, String pair, Form form) {
        int equals = pair.indexOf('=');
        String name = equals < 0 ? null : form.parameters().get(pair.substring(0, equals));
        if (name == null) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The URL has a parameter that is not supported",
                    "The supported ones are "
                            + String.join(", ", new TreeSet<>(form.parameters().keySet())) + ".");
        }
        parameters.put(name, decode(pair.substring(equals + 1)));
    }

    /** Unlike a form's decoder, leaves a plus sign and a stray percent sign as they are. */
    private static String decode(String text) {
        return ESCAPES.matcher(text).replaceAll(run -> Matcher.quoteReplacement(URLDecoder.decode(run.group(), UTF_8)));
    }

    public String user() {
        return parameters.getOrDefault("user", "");
    }

    /** Host and port. */
    public String address() {
        return host + ":" + port;
    }

    /** Without the password and the parameters. */
    @Override
    public String toString() {
        return user() + "@" + address() + "/" + database;
    }
}
