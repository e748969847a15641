package io.streamhouse.storage.hot.fluss;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to reach Fluss. It travels inside jobs, so its text leaves the password out.
 *
 * @param servers each as {@code host:port}; one that answers is enough
 * @param password for SASL/PLAIN, or null if Fluss asks for none
 * @param replicas how many tablet servers hold a table that is created through this address
 */
public record FlussAddress(
        List<String> servers, String user, @Nullable String password, int replicas) implements Serializable {
    private static final long serialVersionUID = 1L;

    public FlussAddress {
        servers = List.copyOf(servers);
    }

    /** One server without a password or replicas. */
    public static FlussAddress of(String server) {
        return new FlussAddress(List.of(server), "", null, 1);
    }

    @Override
    public String toString() {
        return String.join(",", servers);
    }
}
