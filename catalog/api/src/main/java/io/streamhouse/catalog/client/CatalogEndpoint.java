package io.streamhouse.catalog.client;

import java.io.Serializable;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Where a job finds the catalog.
 *
 * @param authorities who may have signed an https server's certificate; null means Java's own
 */
public record CatalogEndpoint(
        URI url, String token, @Nullable Authorities authorities) implements Serializable {
    /** Followed by an interface's simple name and a method's. The body is the arguments, as a JSON array. */
    public static final String PATH = "/internal/v1/";

    public CatalogEndpoint(URI url, String token) {
        this(url, token, null);
    }

    @Override
    public String toString() {
        return url.toString();
    }
}
