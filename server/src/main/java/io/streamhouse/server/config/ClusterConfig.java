package io.streamhouse.server.config;

import io.streamhouse.server.listen.Listening;
import io.streamhouse.storage.hot.fluss.FlussAddress;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings that join roles into a cluster. What is not set is null or empty, and a role that needs it asks with
 * {@link Key#require}.
 *
 * @param zooKeepers each as {@code host:port}
 */
public record ClusterConfig(
        Node node,
        CatalogDatabase catalog,
        Servers servers,
        List<String> zooKeepers,
        Duration sessionTimeout,
        Fluss fluss,
        Flink flink) {
    public static final Duration SHORTEST_SESSION = Duration.ofSeconds(4);
    public static final Duration LONGEST_SESSION = Duration.ofMinutes(1);

    private static final Ports USUAL_PORTS = new Ports(Ports.USUAL_FIRST);

    /**
     * This process.
     *
     * @param address a host name or an IP address
     */
    public record Node(
            String address, InetAddress bind, @Nullable Integer id) {}

    /** The PostgreSQL database of the catalog. */
    public record CatalogDatabase(
            @Nullable String url, @Nullable String password, Duration lease) {
        @Override
        public String toString() {
            return "CatalogDatabase";
        }
    }

    /**
     * The hot tier.
     *
     * @param password null for no SASL
     */
    public record Fluss(
            List<String> servers,
            int replicas,
            Duration replaceAfter,
            @Nullable String remoteStorage,
            String user,
            @Nullable String password) {
        /** For a role that uses the hot tier. */
        public FlussAddress address() {
            return new FlussAddress(Key.FLUSS_SERVERS.require(servers), user, password, replicas);
        }

        @Override
        public String toString() {
            return "Fluss" + servers;
        }
    }

    /**
     * How jobs reach the servers.
     *
     * @param authority a file with who signed their certificates; null means those that Java trusts
     */
    public record Servers(List<URI> urls, @Nullable Path authority) {}

    /** Where jobs run. */
    public record Flink(@Nullable URI url, @Nullable String storage, int slots) {}

    static ClusterConfig of(Values values) {
        return new ClusterConfig(
                node(values),
                new CatalogDatabase(
                        values.optional(Key.CATALOG_URL), values.optional(Key.CATALOG_PASSWORD), lease(values)),
                new Servers(values.urls(Key.SERVER_URL), values.path(Key.SERVER_CA_FILE)),
                values.servers(Key.ZOOKEEPER_SERVERS, USUAL_PORTS.zooKeeper()),
                sessionTimeout(values),
                new Fluss(
                        values.servers(Key.FLUSS_SERVERS, USUAL_PORTS.coordinator()),
                        values.number(Key.FLUSS_REPLICAS, 1, 9),
                        values.duration(Key.FLUSS_REPLACE_AFTER),
                        values.location(Key.FLUSS_REMOTE_STORAGE),
                        values.text(Key.FLUSS_USER),
                        values.optional(Key.FLUSS_PASSWORD)),
                new Flink(
                        values.url(Key.FLINK_URL),
                        values.location(Key.FLINK_STORAGE),
                        values.number(Key.FLINK_SLOTS, 1, 10_000)));
    }

    private static Duration sessionTimeout(Values values) {
        Duration timeout = values.duration(Key.ZOOKEEPER_SESSION_TIMEOUT);
        if (timeout.compareTo(SHORTEST_SESSION) < 0 || timeout.compareTo(LONGEST_SESSION) > 0) {
            throw Values.invalid(
                    Key.ZOOKEEPER_SESSION_TIMEOUT + " is not from 4s to 1m", "Correct it, or leave it out.");
        }
        return timeout;
    }

    private static Duration lease(Values values) {
        Duration lease = values.duration(Key.SERVER_LEASE);
        if (lease.toSeconds() < 1 || lease.toMillis() > 20_000) {
            throw Values.invalid(Key.SERVER_LEASE + " is not from 1 s to 20 s", "Correct it, or leave it out.");
        }
        return lease;
    }

    private static Node node(Values values) {
        InetAddress bind = Listening.parse(Key.NODE_BIND.toString(), values.text(Key.NODE_BIND));
        String given = values.optional(Key.NODE_ADDRESS);
        String address = bind.isAnyLocalAddress()
                ? Key.NODE_ADDRESS.require(given)
                : Objects.requireNonNullElse(given, bind.getHostAddress());
        if (!address.matches("[\\w.-]+|[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*")) {
            throw Values.invalid(
                    Key.NODE_ADDRESS + " is not a host name or an IP address", "Give it without a scheme or a port.");
        }
        if (values.optional(Key.NODE_ID) != null) {
            return new Node(address, bind, values.number(Key.NODE_ID, 0, 999_999));
        }
        // An IP address has no such number.
        Matcher numbered =
                Pattern.compile("[\\w-]*[A-Za-z_-](\\d{1,6})(\\..*)?").matcher(address);
        return new Node(address, bind, numbered.matches() ? Integer.valueOf(numbered.group(1)) : null);
    }
}
