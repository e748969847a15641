package io.streamhouse.sandbox;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A real, throw-away S3 server on loopback, with one empty bucket and random keys. Use path-style addresses. */
public final class SeaweedFs implements AutoCloseable {
    public static final String BUCKET = "lake";
    public static final String REGION = "us-east-1";

    private static final Software SOFTWARE = new Software(
            "SeaweedFS 4.18 or newer",
            List.of("weed"),
            List.of("weed", "version"),
            Pattern.compile("version \\S+ (4\\.(1[89]|[2-9]\\d)|[5-9]\\.)"),
            List.of(),
            null,
            "seaweedfs=4.18",
            Map.of());

    /** Each has an HTTP port, and a gRPC port after it. */
    private static final List<String> PARTS = List.of("master", "volume", "filer", "s3");

    private static final Duration LIMIT = Duration.ofMinutes(3);

    private final Sandbox sandbox;
    private final String accessKey = UUID.randomUUID().toString().replace("-", "");
    private final String secretKey = UUID.randomUUID().toString().replace("-", "");
    private @Nullable Program server;

    private SeaweedFs(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    public static SeaweedFs start() {
        SeaweedFs seaweed = new SeaweedFs(Sandbox.open(SOFTWARE, 2 * PARTS.size(), System.err::println));
        try {
            seaweed.restart();
            return seaweed;
        } catch (RuntimeException e) {
            seaweed.close();
            throw e;
        }
    }

    /** Stops the server if it runs, then starts it on the same data and ports. */
    public synchronized void restart() {
        stop();
        String identities = """
                {"identities": [{"name": "admin", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
                  "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(accessKey, secretKey);
        List<String> arguments = new ArrayList<>(List.of(
                "-logtostderr",
                "server",
                "-dir=" + sandbox.path(""),
                "-ip=" + Sandbox.HOST,
                "-ip.bind=" + sandbox.listenAddress(),
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=1024",
                "-volume.max=64",
                "-volume.minFreeSpace=0",
                "-filer",
                "-filer.localSocket=" + sandbox.path("filer.sock"),
                "-s3",
                "-s3.config=" + sandbox.write("identities.json", identities),
                "-s3.localSocket=" + sandbox.path("s3.sock"),
                "-s3.port.iceberg=0"));
        for (String part : PARTS) {
            arguments.add("-" + part + ".port=" + port(part));
            arguments.add("-" + part + ".port.grpc=" + (port(part) + 1));
        }
        server = sandbox.start("weed", arguments, Map.of(), "KILL");
        server.awaitReady(this::isReady, LIMIT);
    }

    /** Kills the server, as an outage would. Its data stays for {@link #restart}. */
    public synchronized void stop() {
        if (server != null) {
            server.close();
            server = null;
            removeSockets();
        }
    }

    /** It has no setting for where these go. */
    private void removeSockets() {
        List<String> arguments = new ArrayList<>(List.of("-f"));
        PARTS.forEach(part -> arguments.add("/tmp/seaweedfs-" + part + "-grpc-" + (port(part) + 1) + ".sock"));
        sandbox.start("rm", arguments, Map.of(), "KILL").finish(LIMIT);
    }

    /** The first write makes the bucket. The second waits out the master's warm-up, which would stall a client. */
    private boolean isReady() {
        String probe = "/buckets/" + BUCKET + "/ready";
        return status("s3", "GET", "/status") == HttpURLConnection.HTTP_OK
                && IntStream.range(0, 2)
                        .allMatch(write -> status("filer", "PUT", probe) == HttpURLConnection.HTTP_CREATED)
                && status("filer", "DELETE", probe) == HttpURLConnection.HTTP_NO_CONTENT;
    }

    private int status(String part, String method, String path) {
        try {
            HttpURLConnection request =
                    (HttpURLConnection) URI.create(address(part) + path).toURL().openConnection(Proxy.NO_PROXY);
            request.setRequestMethod(method);
            request.setReadTimeout(30_000);
            if (method.equals("PUT")) {
                request.setDoOutput(true);
                request.getOutputStream().write(new byte[4096]);
            }
            int status = request.getResponseCode();
            request.disconnect();
            return status;
        } catch (IOException e) {
            return -1;
        }
    }

    private int port(String part) {
        return sandbox.port(2 * PARTS.indexOf(part));
    }

    private String address(String part) {
        return "http://" + Sandbox.HOST + ":" + port(part);
    }

    public String endpoint() {
        return address("s3");
    }

    public String accessKey() {
        return accessKey;
    }

    public String secretKey() {
        return secretKey;
    }

    @Override
    public void close() {
        try (sandbox) {
            stop();
        }
    }
}
