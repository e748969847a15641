package io.streamhouse.server.console;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.http.Exchange;
import io.streamhouse.server.http.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code GET /}, the files below {@code /console/}, and the two routes of a sign-in link. */
public final class ConsoleRoutes {
    public static final String LINKS = "/v1/console/links";

    /** Nothing inline and nothing from elsewhere; and the browser refuses every way of turning text into markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    private static final Pattern FILE = Pattern.compile("(?:[a-z-]{1,40}/){0,2}[a-z-]{1,40}\\.(html|js|css|svg)");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private ConsoleRoutes() {}

    public static void add(HttpServer http, Clock clock) {
        http.open("GET", "/", exchange -> sendFile(exchange, "index.html"));
        http.mount("/console/", exchange -> sendFile(exchange, exchange.rest()));

        SignInCodes codes = new SignInCodes(clock);
        http.route(
                "POST",
                LINKS,
                exchange -> sendSecret(
                        exchange, "code", codes.issue(exchange.principal().name(), bearer(exchange))));
        http.open(
                "POST",
                "/v1/console/sign-in",
                exchange -> sendSecret(exchange, "token", codes.redeem(bearer(exchange))));
    }

    private static String bearer(Exchange exchange) {
        return Objects.requireNonNullElse(exchange.header("Authorization"), "")
                .replaceFirst("(?i)^Bearer ", "")
                .strip();
    }

    private static void sendSecret(Exchange exchange, String name, String secret) throws IOException {
        exchange.setHeader("Cache-Control", "no-store");
        exchange.send(Map.of(name, secret));
    }

    private static void sendFile(Exchange exchange, String name) throws IOException {
        Matcher file = FILE.matcher(name);
        boolean asked = file.matches() && List.of("GET", "HEAD").contains(exchange.method());
        try (InputStream content = asked ? ConsoleRoutes.class.getResourceAsStream("/console/" + name) : null) {
            if (content == null) {
                throw new StreamhouseException(
                        ErrorCode.NOT_FOUND, "The console has no such file", "Open the console at /.");
            }
            exchange.setHeader("Content-Security-Policy", POLICY);
            exchange.setHeader("X-Content-Type-Options", "nosniff");
            exchange.setHeader("Referrer-Policy", "no-referrer");
            exchange.setHeader("Cross-Origin-Opener-Policy", "same-origin");
            // The files are small, and after an upgrade no old module may meet a new one.
            exchange.setHeader("Cache-Control", "no-cache");
            exchange.send(
                    TYPES.get(file.group(1)) + "; charset=utf-8",
                    new String(content.readAllBytes(), StandardCharsets.UTF_8));
        }
    }
}
