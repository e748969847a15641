package io.streamhouse.catalog.client;

import java.io.Serializable;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a job finds the catalog.
 *
 * @param authorities who may have signed an https server's certificate; null means Java's own
 * @param cluster every address of a cluster's servers, any of which leads to its leader; empty for one server
 */
public record CatalogEndpoint(
        URI url, String token, @Nullable Authorities authorities, List<URI> cluster) implements Serializable {
    /** Followed by an interface's simple name and a method's. The body is the arguments, as a JSON array. */
    public static final String PATH = "/internal/v1/";

    /** Names a call to a cluster. */
    public static final String CALL_HEADER = "Streamhouse-Call";

    /** Takes such a name, and answers whether the leader is working on that call. */
    public static final String CALLS = PATH + "calls";

    public CatalogEndpoint {
        // One that an earlier build serialized has none.
        cluster = cluster == null ? List.of() : List.copyOf(cluster);
    }

    public CatalogEndpoint(URI url, String token, @Nullable Authorities authorities) {
        this(url, token, authorities, List.of());
    }

    public CatalogEndpoint(URI url, String token) {
        this(url, token, null);
    }

    @Override
    public String toString() {
        return url.toString();
    }
}
