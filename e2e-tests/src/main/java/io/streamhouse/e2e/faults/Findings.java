package io.streamhouse.e2e.faults;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The checks that failed. A run goes on after one, so each check is reported once for each fault, with a count. */
final class Findings {
    private static final int EXAMPLES = 5;

    private final Consumer<String> log;
    private final Map<String, String> first = new LinkedHashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();
    private String phase = "before the faults";

    Findings(Consumer<String> log) {
        this.log = log;
    }

    synchronized void during(String next) {
        phase = next;
    }

    synchronized void add(String check, String detail) {
        String name = phase + ": " + check;
        if (counts.merge(name, 1, Integer::sum) == 1) {
            first.put(name, detail);
            log.accept("FAILED " + name + ": " + detail);
        }
    }

    /** Compares without regard to order, but counting equal elements. */
    <T> void requireSame(String check, Collection<T> expected, Collection<T> actual) {
        Map<T, Integer> surplus = new LinkedHashMap<>();
        actual.forEach(element -> surplus.merge(element, 1, Integer::sum));
        expected.forEach(element -> surplus.merge(element, -1, Integer::sum));
        List<T> lost = surplus.entrySet().stream()
                .filter(entry -> entry.getValue() < 0)
                .map(Map.Entry::getKey)
                .toList();
        List<T> extra = surplus.entrySet().stream()
                .filter(entry -> entry.getValue() > 0)
                .map(Map.Entry::getKey)
                .toList();
        if (!lost.isEmpty() || !extra.isEmpty()) {
            add(check, "of " + expected.size() + ", lost " + some(lost) + "; repeated or made up " + some(extra));
        }
    }

    private static String some(List<?> elements) {
        return elements.size() + " " + elements.subList(0, Math.min(EXAMPLES, elements.size()));
    }

    synchronized List<String> all() {
        return first.entrySet().stream()
                .map(entry -> entry.getKey() + " (" + counts.get(entry.getKey()) + " times): " + entry.getValue())
                .toList();
    }
}
