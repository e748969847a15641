package io.streamhouse.storage.lake.paimon;

import io.streamhouse.storage.row.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Gives a bucket's files their levels. Paimon wants the files of one level not to overlap and a newer row at a lower
 * level than an older one, and with deletion vectors it does not read level 0. So the files are stacked, oldest first,
 * each as high as what it overlaps allows.
 */
final class Levels {
    /** The level of the oldest files, unless the stack needs more. */
    static final int TOP = 63;

    /** The keys of one file, both ends included, and the sequence number of its rows. */
    record Span(Key first, Key last, long sequence) {}

    private Levels() {}

    /** The level of each span. Spans of one sequence number are stacked in the order of their keys. */
    static int[] assign(List<Span> spans) {
        List<Integer> order = IntStream.range(0, spans.size())
                .boxed()
                .sorted(Comparator.comparing(
                        spans::get, Comparator.comparingLong(Span::sequence).thenComparing(Span::first)))
                .toList();
        List<TreeMap<Key, Key>> layers = new ArrayList<>();
        int[] depths = new int[spans.size()];
        for (int index : order) {
            Span span = spans.get(index);
            int depth = layers.size();
            while (depth > 0 && !overlaps(layers.get(depth - 1), span)) {
                depth--;
            }
            if (depth == layers.size()) {
                layers.add(new TreeMap<>());
            }
            layers.get(depth).put(span.first(), span.last());
            depths[index] = depth;
        }
        int top = Math.max(TOP, layers.size());
        return Arrays.stream(depths).map(depth -> top - depth).toArray();
    }

    private static boolean overlaps(NavigableMap<Key, Key> layer, Span span) {
        Map.Entry<Key, Key> before = layer.floorEntry(span.last());
        return before != null && before.getValue().compareTo(span.first()) >= 0;
    }
}
