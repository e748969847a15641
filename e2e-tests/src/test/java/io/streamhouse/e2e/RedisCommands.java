package io.streamhouse.e2e;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Draws commands of streams, most of them right and some of them wrong. None has a result that depends on the clock. */
final class RedisCommands {
    static final long HOUR_MILLIS = 3_600_000;

    /** The first two would be one table, the third can be none, and the last is in another schema. */
    static final List<String> KEYS = List.of("dice", "DICE", "d$\u00ff\0 e", "dice.rolls");

    private static final List<String> VALUES = List.of(
            "a", "b", "", "two words", "1", "007", "\"\\", "{\"a\":1}", "\u00ff\u00fe", "\0\r\n", "\u00c3\u00a9");
    private static final List<String> JUNK = List.of(
            "",
            "x",
            "-1",
            "0",
            "-",
            "+",
            "$",
            ">",
            "(",
            "(-",
            "1-",
            "1-2-3",
            "1.5",
            "0-0",
            "(0-0",
            "0-*",
            "=",
            "COUNT",
            "LIMIT",
            "MAXLEN",
            "STREAMS",
            "GROUP",
            "NOACK",
            "JUSTID",
            "FULL",
            "01",
            "18446744073709551616");

    private final Random random;
    private final Map<String, Integer> clocks = new HashMap<>();
    private final List<String> words = new ArrayList<>();
    private List<String> keys = KEYS;
    private String key = "";

    RedisCommands(long seed) {
        random = new Random(seed);
    }

    /** Some commands to send at once. */
    List<List<String>> batch() {
        boolean transaction = chance(10);
        keys = transaction ? KEYS.subList(0, 3) : KEYS;
        List<List<String>> batch = new ArrayList<>();
        for (int left = 1 + random.nextInt(12); left > 0; left--) {
            batch.add(next());
        }
        if (transaction) {
            batch.add(0, List.of("MULTI"));
            batch.add(List.of(chance(90) ? "EXEC" : "DISCARD"));
        } else if (chance(1)) {
            clocks.remove(key);
            batch.add(List.of("DEL", key));
        }
        return batch;
    }

    private List<String> next() {
        words.clear();
        key = one(keys);
        int kind = random.nextInt(100);
        if (kind < 28) {
            add();
        } else if (kind < 38) {
            range();
        } else if (kind < 58) {
            read(kind >= 42);
        } else if (kind < 61) {
            say("XTRIM", key);
            trim();
        } else if (kind < 70) {
            administer();
        } else if (kind < 92) {
            pending();
        } else {
            inform();
        }
        // The key is left alone, since each new one would be a table.
        if (chance(8) && words.size() > 3) {
            int at = 3 + random.nextInt(words.size() - 3);
            switch (random.nextInt(3)) {
                case 0 -> words.remove(at);
                case 1 -> words.add(at, one(JUNK));
                default -> words.set(at, one(JUNK));
            }
            if (!isRepeatable()) {
                return next();
            }
        }
        return List.copyOf(words);
    }

    /** A slip may have made an id into a time, which in turn decides what is idle. */
    private boolean isRepeatable() {
        return switch (words.get(0)) {
            case "XCLAIM", "XAUTOCLAIM" -> words.size() < 5 || !words.get(4).matches("[1-9]\\d{0,4}");
            case "XPENDING" ->
                words.size() < 5
                        || !words.get(3).equals("IDLE")
                        || !words.get(4).matches("[1-9]\\d{0,4}");
            default -> true;
        };
    }

    private void add() {
        say("XADD", key);
        sometimes(5, "NOMKSTREAM");
        if (chance(6)) {
            trim();
        }
        int now = clocks.merge(key, random.nextInt(3), Integer::sum);
        say(chance(50) ? now + "-*" : chance(90) ? now + "-" + random.nextInt(4) : id());
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            say(one(VALUES), one(VALUES));
        }
    }

    private void trim() {
        boolean byLength = chance(60);
        say(byLength ? "MAXLEN" : "minid");
        sometimes(20, "=");
        say(byLength ? random.nextInt(60) : id());
    }

    private void range() {
        boolean backwards = chance(50);
        say(backwards ? "XREVRANGE" : "XRANGE", key, limit(backwards ? "+" : "-"), limit(backwards ? "-" : "+"));
        sometimes(50, "COUNT", random.nextInt(8));
    }

    private void read(boolean ofGroup) {
        say(ofGroup ? "XREADGROUP" : "XREAD");
        if (ofGroup) {
            say("GROUP", group(), consumer());
            sometimes(10, "NOACK");
        }
        sometimes(80, "COUNT", random.nextInt(5));
        List<String> read = chance(75) ? List.of(key) : List.of(key, one(keys));
        say("STREAMS");
        words.addAll(read);
        read.forEach(any -> say(ofGroup && chance(70) ? ">" : chance(10) ? "$" : chance(30) ? "0" : id()));
    }

    private void administer() {
        int kind = random.nextInt(20);
        say(
                "XGROUP",
                kind < 10
                        ? "CREATE"
                        : kind < 14 ? "SETID" : kind < 15 ? "DESTROY" : kind < 17 ? "CREATECONSUMER" : "DELCONSUMER");
        say(key, group());
        if (kind < 14) {
            say(chance(30) ? "$" : chance(40) ? "0" : id());
            sometimes(kind < 10 ? 30 : 1, "MKSTREAM");
            sometimes(20, "ENTRIESREAD", random.nextInt(10) - 1);
        } else if (kind >= 15) {
            say(consumer());
        }
    }

    private void pending() {
        long idle = chance(70) ? 0 : HOUR_MILLIS;
        switch (random.nextInt(5)) {
            case 0 -> say("XACK", key, group(), id(), id(), id());
            case 1 -> say("XPENDING", key, group());
            case 2 -> {
                say("XPENDING", key, group());
                sometimes(30, "IDLE", idle);
                say(limit("-"), limit("+"), random.nextInt(12) - 1);
                sometimes(40, consumer());
            }
            case 3 -> {
                say("XCLAIM", key, group(), consumer(), idle, id(), id(), id());
                sometimes(30, "IDLE", 2 * HOUR_MILLIS);
                sometimes(10, "TIME", chance(50) ? 1_000_000_000_000L : 9_000_000_000_000L);
                sometimes(20, "RETRYCOUNT", random.nextInt(9));
                sometimes(30, "FORCE");
                sometimes(40, "JUSTID");
                sometimes(5, "LASTID", id());
            }
            default -> {
                say("XAUTOCLAIM", key, group(), consumer(), idle, limit("-"));
                sometimes(70, "COUNT", random.nextInt(4));
                sometimes(40, "JUSTID");
            }
        }
    }

    private void inform() {
        switch (random.nextInt(7)) {
            case 0 -> say("XINFO", "STREAM", key);
            case 1 -> say("XINFO", "STREAM", key, "FULL", "COUNT", random.nextInt(5) - 1);
            case 2, 3 -> say("XINFO", "GROUPS", key);
            case 4 -> say("XINFO", "CONSUMERS", key, group());
            default -> say(one(List.of("XLEN", "xlen", "TYPE", "EXISTS")), key);
        }
    }

    private String id() {
        int millis = Math.max(0, clocks.getOrDefault(key, 0) + 1 - random.nextInt(chance(70) ? 10 : 60));
        return chance(25) ? Integer.toString(millis) : millis + "-" + random.nextInt(2);
    }

    private String limit(String open) {
        return chance(50) ? open : (chance(30) ? "(" : "") + id();
    }

    private String group() {
        return chance(70) ? "g" : one(List.of("G", "g/\u00ff"));
    }

    private String consumer() {
        return one(List.of("ann", "bo", "\u00e9\0", ""));
    }

    private void sometimes(int percent, Object... more) {
        if (chance(percent)) {
            say(more);
        }
    }

    private void say(Object... more) {
        Stream.of(more).forEach(word -> words.add(word.toString()));
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    private String one(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
