package io.streamhouse.connectors.flink.table;

import io.streamhouse.catalog.client.CatalogEndpoint;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/** Random names for this process's endpoints. Flink shows a table's options, so they hold such a name and not the token. */
final class Connections {
    private static final Map<CatalogEndpoint, String> NAMES = new ConcurrentHashMap<>();

    private Connections() {}

    static String nameOf(CatalogEndpoint endpoint) {
        return NAMES.computeIfAbsent(endpoint, unused -> UUID.randomUUID().toString());
    }

    static CatalogEndpoint named(@Nullable String name) {
        return NAMES.entrySet().stream()
                .filter(entry -> entry.getValue().equals(name))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow(
                        () -> new ValidationException("The table does not come from a Streamhouse catalog that is open"
                                + " here. Use CREATE CATALOG, and CREATE TEMPORARY TABLE ... LIKE one of its tables."));
    }
}
