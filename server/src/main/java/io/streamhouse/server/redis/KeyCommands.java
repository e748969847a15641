package io.streamhouse.server.redis;

import java.util.List;
import java.util.stream.IntStream;

/** What clients ask about keys. Only streams count as keys. */
final class KeyCommands {
    private static final int LONGEST_PATTERN = 1024;

    private KeyCommands() {}

    static Object delete(Pipeline pipeline, Arguments words) {
        int deleted = 0;
        for (int at = 1; at < words.size(); at++) {
            deleted += pipeline.delete(words.text(at)) ? 1 : 0;
        }
        return deleted;
    }

    static Object exists(Pipeline pipeline, Arguments words) {
        return IntStream.range(1, words.size())
                .filter(at -> pipeline.keys().exists(pipeline.session(), words.text(at)))
                .count();
    }

    static Object type(Pipeline pipeline, Arguments words) {
        return new Replies.Status(pipeline.keys().exists(pipeline.session(), words.text(1)) ? "stream" : "none");
    }

    static List<String> keys(Pipeline pipeline, String pattern) {
        if (pattern.length() > LONGEST_PATTERN) {
            throw new RedisError("a pattern has at most " + LONGEST_PATTERN + " bytes");
        }
        return pipeline.keys().all(pipeline.session()).stream()
                .filter(key -> matches(pattern, key))
                .map(pipeline::counted)
                .toList();
    }

    /** There are few keys, so the first call gives them all. */
    static Object scan(Pipeline pipeline, Arguments words) {
        boolean any = words.number(1, "invalid cursor") == 0;
        String pattern = "*";
        for (int at = 2; at < words.size(); at += 2) {
            if (words.isOption(at, "MATCH")) {
                pattern = words.text(at + 1);
            } else if (words.isOption(at, "TYPE")) {
                any &= words.is(at + 1, "stream");
            } else if (!words.isOption(at, "COUNT") || words.number(at + 1) < 1) {
                throw RedisError.syntax();
            }
        }
        return List.of("0", any ? keys(pipeline, pattern) : List.of());
    }

    /** Goes back to the last star alone, so that no pattern takes long. */
    private static boolean matches(String pattern, String key) {
        int afterStar = -1;
        int starEnd = 0;
        int at = 0;
        for (int done = 0; done < key.length(); ) {
            if (pattern.startsWith("*", at)) {
                afterStar = ++at;
                starEnd = done;
                continue;
            }
            at = at < pattern.length() ? step(pattern, at, key.charAt(done++)) : -1;
            if (at < 0) {
                if (afterStar < 0) {
                    return false;
                }
                at = afterStar;
                done = ++starEnd;
            }
        }
        return pattern.substring(at).chars().allMatch(each -> each == '*');
    }

    /** Where the pattern goes on if its next part takes the character, or else -1. */
    private static int step(String pattern, int start, char wanted) {
        char first = pattern.charAt(start);
        if (first != '[') {
            int at = first == '\\' && start + 1 < pattern.length() ? start + 1 : start;
            return first == '?' || pattern.charAt(at) == wanted ? at + 1 : -1;
        }
        boolean negated = pattern.startsWith("^", start + 1);
        boolean found = false;
        int at = start + (negated ? 2 : 1);
        for (; at < pattern.length() && pattern.charAt(at) != ']'; at++) {
            char one = pattern.charAt(at);
            if (one == '\\' && at + 1 < pattern.length()) {
                found |= pattern.charAt(++at) == wanted;
            } else if (at + 2 < pattern.length() && pattern.charAt(at + 1) == '-') {
                at += 2;
                found |= wanted >= Math.min(one, pattern.charAt(at)) && wanted <= Math.max(one, pattern.charAt(at));
            } else {
                found |= one == wanted;
            }
        }
        return found == negated ? -1 : Math.min(at + 1, pattern.length());
    }
}
