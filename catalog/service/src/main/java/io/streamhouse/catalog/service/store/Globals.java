package io.streamhouse.catalog.service.store;

import java.util.List;

/**
 * What the catalog stores once. Every id, of whatever kind, comes from the one counter.
 *
 * @param restores the latest, oldest first
 */
public record Globals(long lastId, boolean tieringPaused, List<Restore> restores) {
    public Globals {
        restores = restores == null ? List.of() : List.copyOf(restores);
    }

    public Globals(long lastId, boolean tieringPaused) {
        this(lastId, tieringPaused, List.of());
    }
}
