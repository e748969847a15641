package io.streamhouse.catalog.service;

import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Restore;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps readers from going on from a place that a restore has taken back. */
public final class Restores {
    private static final int MOST_KEPT = 32;
    private static final SecureRandom RANDOM = new SecureRandom();

    private Restores() {}

    /** Begins a branch, unless that label has begun one. Call it before anything writes. */
    public static void note(CatalogStore store, String label) {
        store.update(edit -> {
            Image image = edit.before();
            List<Restore> restores = new ArrayList<>(image.globals().restores());
            if (restores.stream().noneMatch(each -> each.label().equals(label))) {
                Map<Long, Long> cutMicros = new HashMap<>();
                image.cuts()
                        .forEach((source, last) ->
                                cutMicros.put(source, last.cut().timeMicros()));
                // JSON's readers keep 53 bits.
                restores.add(new Restore(
                        label,
                        branch(image),
                        RANDOM.nextLong(1, 1L << 53),
                        image.globals().lastId(),
                        cutMicros));
                edit.restores(restores.subList(Math.max(0, restores.size() - MOST_KEPT), restores.size()));
            }
        });
    }

    /** The present one. */
    public static long branch(Image image) {
        List<Restore> restores = image.globals().restores();
        return restores.isEmpty() ? 0 : restores.get(restores.size() - 1).branch();
    }

    /** Whether all that a reader of one of the source's tables has been given up to the position is still true. */
    public static boolean kept(Image image, long sourceId, FeedPosition position) {
        return position.tableId() == 0
                || position.branch() == branch(image)
                || image.globals().restores().stream()
                        .anyMatch(restore -> restore.from() == position.branch()
                                && Math.max(position.tableId(), position.generation()) <= restore.lastId()
                                && position.micros() <= restore.cutMicros().getOrDefault(sourceId, Long.MIN_VALUE));
    }
}
