package io.streamhouse.sandbox;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;

/** A real, throw-away Redis on loopback, which keeps nothing on disk. */
public final class Redis implements AutoCloseable {
    /** Replies differ between releases, and these are the ones that Streamhouse gives. */
    private static final Software SOFTWARE = new Software(
            "Redis 7.0",
            List.of("redis-server"),
            List.of("redis-server", "--version"),
            Pattern.compile(" v=7\\.0\\.1\\d"),
            List.of(),
            "redis:7.0",
            "redis-server=7.0",
            Map.of("apt-get", List.of("redis-server")));

    private final Sandbox sandbox;
    private final String password = UUID.randomUUID().toString();

    private Redis(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    public static Redis start() {
        Redis redis = new Redis(Sandbox.open(SOFTWARE, 1, System.err::println));
        try {
            String settings = "bind %s\nport %d\nsave \"\"\ndir %s\nrequirepass %s\n"
                    .formatted(redis.sandbox.listenAddress(), redis.port(), redis.sandbox.path(""), redis.password);
            Program server = redis.sandbox.start(
                    "redis-server", List.of(redis.sandbox.write("redis.conf", settings)), Map.of(), "KILL");
            server.awaitReady(() -> server.output().contains("Ready to accept connections"), Duration.ofMinutes(1));
            return redis;
        } catch (RuntimeException e) {
            redis.close();
            throw e;
        }
    }

    public int port() {
        return sandbox.port(0);
    }

    public String password() {
        return password;
    }

    @Override
    public void close() {
        sandbox.close();
    }
}
