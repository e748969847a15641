package io.streamhouse.sandbox;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A headless Chromium that reaches nothing but 127.0.0.1, and is driven through its DevTools port there. */
public final class Chromium implements AutoCloseable {
    private static final Software SOFTWARE = new Software(
            "Chromium 123 or newer",
            List.of("chromium"),
            List.of("chromium", "--version"),
            Pattern.compile("Chromium (12[3-9]|1[3-9]\\d|[2-9]\\d\\d)\\."),
            List.of(),
            null,
            null,
            Map.of("apt-get", List.of("--no-install-recommends", "chromium"), "apk", List.of("chromium")));

    private static final List<String> QUIET = List.of(
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-dev-shm-usage",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-breakpad",
            "--no-proxy-server",
            // Whatever still wants to call out finds no address, and asks no name server. This also holds for addresses
            // in URLs.
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Sandbox.HOST);

    private final Sandbox sandbox;

    private Chromium(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    public static Chromium start() {
        Chromium chromium = new Chromium(Sandbox.open(SOFTWARE, 1, System.err::println));
        try {
            List<String> arguments = new ArrayList<>(QUIET);
            arguments.add("--user-data-dir=" + chromium.sandbox.path("profile"));
            arguments.add("--remote-debugging-port=" + chromium.sandbox.port(0));
            if (ServerUser.replacesRoot()) {
                // Root's tests mostly run in a container, which has no room for Chromium's own sandbox.
                arguments.add("--no-sandbox");
            }
            arguments.add("about:blank");
            Program browser = chromium.sandbox.start("chromium", arguments, Map.of(), "KILL");
            browser.awaitReady(() -> browser.output().contains("DevTools listening on"), Duration.ofMinutes(2));
            return chromium;
        } catch (RuntimeException e) {
            chromium.close();
            throw e;
        }
    }

    public String devToolsUrl() {
        return "http://" + Sandbox.HOST + ":" + sandbox.port(0);
    }

    @Override
    public void close() {
        sandbox.close();
    }
}
