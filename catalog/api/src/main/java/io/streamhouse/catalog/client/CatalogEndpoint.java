package io.streamhouse.catalog.client;

import java.io.Serializable;
import java.net.URI;

/** Where a job finds the catalog. */
public record CatalogEndpoint(URI url, String token) implements Serializable {
    /** Followed by an interface's simple name and a method's. The body is the arguments, as a JSON array. */
    public static final String PATH = "/internal/v1/";

    @Override
    public String toString() {
        return url.toString();
    }
}
