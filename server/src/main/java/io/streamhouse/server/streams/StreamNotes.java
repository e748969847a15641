package io.streamhouse.server.streams;

import io.streamhouse.catalog.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One stream's notes in the catalog, and the changes to them that the next cut is to carry. */
final class StreamNotes {
    private final Function<String, Map<String, String>> stored;
    private final Map<String, @Nullable Object> changes = new HashMap<>();

    /** Takes what gives the stored notes whose names start with a prefix. */
    StreamNotes(Function<String, Map<String, String>> stored) {
        this.stored = stored;
    }

    /** The stored ones whose names start with the prefix. */
    <T> List<T> read(String prefix, Class<T> type) {
        return stored.apply(prefix).values().stream()
                .map(text -> Json.read(text, type))
                .toList();
    }

    /** The document is read when the cut is made. */
    void put(String name, Object document) {
        changes.put(name, document);
    }

    void remove(String name) {
        changes.put(name, null);
    }

    boolean hasChanges() {
        return !changes.isEmpty();
    }

    Map<String, @Nullable String> takeChanges() {
        Map<String, @Nullable String> texts = new HashMap<>();
        changes.forEach((name, document) -> texts.put(name, document == null ? null : Json.write(document)));
        changes.clear();
        return texts;
    }
}
