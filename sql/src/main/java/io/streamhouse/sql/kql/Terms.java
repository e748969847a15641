package io.streamhouse.sql.kql;

import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The regular expressions behind {@code has} and its kin. A term ends where letters and digits do, and an end of the needle that is
 * neither may stand anywhere.
 *
 * @param starts whether the needle must start a term
 * @param ends whether it must end one
 */
record Terms(boolean starts, boolean ends, boolean anyCase) {
    private static final String FIRST = "^[\\pL\\pN]";
    private static final String LAST = "[\\pL\\pN]\\z";
    private static final String BEFORE = "(?:^|[^\\pL\\pN])";
    private static final String AFTER = "(?:$|[^\\pL\\pN])";
    private static final Pattern STARTS_A_TERM = Pattern.compile(FIRST);
    private static final Pattern ENDS_A_TERM = Pattern.compile(LAST);

    static Terms of(String word) {
        return new Terms(!word.startsWith("hassuffix"), !word.startsWith("hasprefix"), !word.endsWith("_cs"));
    }

    static String escaped(String text) {
        return text.replaceAll("\\p{Punct}", "\\\\$0");
    }

    /** For a needle that is a string. */
    Value pattern(Value needle) {
        if (needle.constant() instanceof String known) {
            return anyOf(List.of(known));
        }
        String edge = "CASE WHEN regexp_matches($1, '%s') THEN '%s' END";
        return Value.of(
                Type.STRING,
                "concat(" + (starts ? edge.formatted(FIRST, BEFORE) + ", '" : "'") + opening()
                        + "', regexp_escape($1), ')'" + (ends ? ", " + edge.formatted(LAST, AFTER) : "") + ")",
                needle);
    }

    /** Each class of letters takes milliseconds to compile, so needles with like ends share them. */
    Value anyOf(List<String> needles) {
        return Value.of(needles.stream()
                .collect(Collectors.groupingBy(
                        this::frame, TreeMap::new, Collectors.mapping(Terms::escaped, Collectors.joining("|"))))
                .entrySet()
                .stream()
                .map(alike -> alike.getKey().formatted(alike.getValue()))
                .collect(Collectors.joining("|")));
    }

    private String frame(String needle) {
        return (starts && STARTS_A_TERM.matcher(needle).find() ? BEFORE : "") + opening() + "%s)"
                + (ends && ENDS_A_TERM.matcher(needle).find() ? AFTER : "");
    }

    private String opening() {
        return anyCase ? "(?i:" : "(?:";
    }
}
