package io.streamhouse.sql.promql.series;

import io.streamhouse.catalog.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A series' labels, in order of name. An empty value is the same as no label. */
public final class Labels implements Comparable<Labels> {
    public static final String NAME = "__name__";
    public static final Labels NONE = new Labels(new String[0]);

    /** These say what a series measures, so they go when a computation changes that. */
    private static final Set<String> IDENTITY = Set.of(NAME, "__type__", "__unit__");

    private final String[] pairs;
    private final int hash;

    private Labels(String[] pairs) {
        this.pairs = pairs;
        hash = Arrays.hashCode(pairs);
    }

    public static Labels of(Map<String, String> labels) {
        List<String> pairs = new ArrayList<>(2 * labels.size());
        new TreeMap<>(labels).forEach((name, value) -> {
            if (!value.isEmpty()) {
                pairs.add(name);
                pairs.add(value);
            }
        });
        return new Labels(pairs.toArray(String[]::new));
    }

    public String get(String name) {
        for (int at = 0; at < pairs.length; at += 2) {
            if (pairs[at].equals(name)) {
                return pairs[at + 1];
            }
        }
        return "";
    }

    public Map<String, String> toMap() {
        Map<String, String> labels = new LinkedHashMap<>();
        for (int at = 0; at < pairs.length; at += 2) {
            labels.put(pairs[at], pairs[at + 1]);
        }
        return labels;
    }

    public Labels with(String name, String value) {
        Map<String, String> labels = toMap();
        labels.put(name, value);
        return of(labels);
    }

    public Labels keeping(Predicate<String> names) {
        String[] kept = new String[pairs.length];
        int count = 0;
        for (int at = 0; at < pairs.length; at += 2) {
            if (names.test(pairs[at])) {
                kept[count++] = pairs[at];
                kept[count++] = pairs[at + 1];
            }
        }
        return count == pairs.length ? this : new Labels(Arrays.copyOf(kept, count));
    }

    public Labels anonymous() {
        return keeping(name -> !IDENTITY.contains(name));
    }

    /** All but the metric's name, as a JSON object. Equal labels give equal text. */
    public String json() {
        return Json.write(keeping(name -> !name.equals(NAME)).toMap());
    }

    /** The memory that they take, in samples. */
    public long weight() {
        long characters = 0;
        for (String text : pairs) {
            characters += text.length();
        }
        return 4 + pairs.length + characters / 16;
    }

    @Override
    public int compareTo(Labels other) {
        return Arrays.compare(pairs, other.pairs);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Labels labels && hash == labels.hash && Arrays.equals(pairs, labels.pairs);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        toMap().forEach((name, value) -> text.add(name + "=" + Json.write(value)));
        return text.toString();
    }
}
