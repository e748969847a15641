package io.streamhouse.sql.promql.series;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.IntStream;

/** Compiles RE2 expressions, which match a whole value in linear time. RE2/J lacks RE2's bounds on what it compiles, so they are here. */
public final class Regexes {
    private static final int MOST_STATES = 100_000;
    private static final int DEEPEST = 100;

    /** While it matches, each state keeps a place for every group. So many groups take as much as the state itself. */
    private static final int GROUPS_PER_STATE = 16;

    /** A class such as {@code \pL} has hundreds of ranges. */
    private static final int STATES_PER_UNICODE_CLASS = 100;

    /** RE2/J never finishes folding the case of these old Cyrillic letters, which the JDK knows and its own tables do not. */
    private static final int FIRST_UNFOLDABLE = 0x1C80;

    private static final int LAST_UNFOLDABLE = 0x1C8A;
    private static final Pattern REPEAT = Pattern.compile("\\{(\\d{1,4})(?:,(\\d{0,4}))?\\}");
    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z]*i");

    private Regexes() {}

    /** Fails with an {@code IllegalArgumentException} whose message is fit for users. */
    public static Pattern compile(String regex) {
        requireSmall(weight(regex));
        if (IGNORES_CASE.matcher(regex).find() && mayBeUnfoldable(regex)) {
            throw new IllegalArgumentException(
                    "(?i) cannot be used with \\x{...}, or with letters or ranges around U+1C80");
        }
        try {
            return Pattern.compile(regex, Pattern.DOTALL);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(e.getDescription(), e);
        }
    }

    private static boolean mayBeUnfoldable(String regex) {
        for (int at = 0; at < regex.length(); at++) {
            char letter = regex.charAt(at);
            boolean endsRange = at > 1 && regex.charAt(at - 1) == '-' && regex.charAt(at - 2) <= LAST_UNFOLDABLE;
            if (letter >= FIRST_UNFOLDABLE && (letter <= LAST_UNFOLDABLE || endsRange)) {
                return true;
            }
        }
        return regex.contains("\\x{");
    }

    private static void requireSmall(long states) {
        if (states > MOST_STATES) {
            throw new IllegalArgumentException("it is too large");
        }
    }

    /** The memory that it takes, in states. A counted repeat is compiled to copies of what it repeats, so nested ones multiply. */
    static long weight(String regex) {
        requireSmall(regex.length());
        long groups = 0;
        Deque<Long> opened = new ArrayDeque<>();
        long states = 0;
        long last = 0;
        for (int at = 0; at < regex.length(); ) {
            char letter = regex.charAt(at);
            int copies = letter == '{' ? copies(regex, at) : -1;
            int end = copies < 0 ? endOfAtom(regex, at) : regex.indexOf('}', at) + 1;
            long added = copies < 0 ? end - at : last * copies;
            if (letter == '(') {
                opened.push(states);
                groups += regex.startsWith("(?:", at) ? 0 : 1;
            }
            states += added;
            // What only sets flags or quotes nothing is no atom, and a repeat reaches back over it.
            boolean hollow = regex.startsWith("\\Q\\E", at) || (letter == ')' && setsFlags(regex, at));
            long group = letter == ')' && !opened.isEmpty() ? states - opened.pop() : added;
            last = hollow ? states : copies < 0 ? group : last + added;
            requireSmall(states);
            if (opened.size() > DEEPEST) {
                throw new IllegalArgumentException("it nests too deeply");
            }
            at = end;
        }
        long unicodeClasses = IntStream.range(0, regex.length())
                .filter(at -> regex.regionMatches(true, at, "\\p", 0, 2))
                .count();
        return states * (1 + groups / GROUPS_PER_STATE) + unicodeClasses * STATES_PER_UNICODE_CLASS;
    }

    private static boolean setsFlags(String regex, int close) {
        int at = close - 1;
        while (at > 0 && "imsU-".indexOf(regex.charAt(at)) >= 0) {
            at--;
        }
        return regex.startsWith("(?", at - 1);
    }

    private static int copies(String regex, int at) {
        com.google.re2j.Matcher repeat = REPEAT.matcher(regex.substring(at, Math.min(regex.length(), at + 11)));
        if (!repeat.lookingAt()) {
            return -1;
        }
        String most = repeat.group(2);
        return Integer.parseInt(most == null || most.isEmpty() ? repeat.group(1) : most);
    }

    private static int endOfAtom(String regex, int at) {
        if (regex.startsWith("\\Q", at)) {
            int end = regex.indexOf("\\E", at);
            return end < 0 ? regex.length() : end + 2;
        }
        if (regex.charAt(at) != '[') {
            return at + (regex.charAt(at) == '\\' ? 2 : 1);
        }
        int first = at + (regex.startsWith("[^", at) ? 2 : 1);
        int end = first;
        while (end < regex.length() && (end == first || regex.charAt(end) != ']')) {
            int named = regex.startsWith("[:", end) ? regex.indexOf(":]", end) : -1;
            end = named >= 0 ? named + 2 : end + (regex.charAt(end) == '\\' ? 2 : 1);
        }
        return end + 1;
    }
}
