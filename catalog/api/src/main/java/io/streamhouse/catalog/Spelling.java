package io.streamhouse.catalog;

import java.util.Collection;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Finds what a misspelt name was meant to be. */
public final class Spelling {
    private static final int LONGEST_NAME = 256;

    private Spelling() {}

    /** "Did you mean ...?" if a known name is close, and otherwise the fallback. */
    public static String suggest(String name, Collection<String> known, String fallback) {
        if (name.length() > LONGEST_NAME) {
            return fallback;
        }
        return known.stream()
                .filter(each -> distance(name, each) <= Math.min(3, 1 + name.length() / 4))
                .min(Comparator.comparingInt(each -> distance(name, each)))
                .map(each -> "Did you mean " + each + "?")
                .orElse(fallback);
    }

    private static int distance(String left, String right) {
        int[] row = IntStream.rangeClosed(0, right.length()).toArray();
        for (int i = 0; i < left.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < right.length(); j++) {
                int replaced = diagonal + (left.regionMatches(true, i, right, j, 1) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], row[j + 1]) + 1);
            }
        }
        return row[right.length()];
    }
}
