package io.streamhouse.server.redis;

import io.streamhouse.server.streams.StreamId;
import io.streamhouse.server.streams.StreamLog;
import org.jspecify.annotations.Nullable;

/**
 * The options of XADD and XTRIM.
 *
 * @param limit how many entries may go: 0 for any number, and -1 if it was not given
 * @param end the index of the first word that is no option
 */
record Trim(long maxLength, @Nullable StreamId minId, boolean roughly, long limit, boolean creates, int end) {
    private static final long NONE = -1;

    /** As many as Redis keeps in a node. */
    private static final long BLOCK = 100;

    static Trim parse(Arguments words, boolean adding) {
        long maxLength = NONE;
        StreamId minId = null;
        boolean roughly = false;
        long limit = NONE;
        boolean creates = true;
        int at = 2;
        for (; at < words.size(); at++) {
            boolean byLength = words.isOption(at, "MAXLEN");
            if (byLength || words.isOption(at, "MINID")) {
                if (maxLength != NONE || minId != null) {
                    throw new RedisError("syntax error, MAXLEN and MINID options at the same time are not compatible");
                }
                roughly = words.isOption(at + 1, "~");
                at += roughly || words.isOption(at + 1, "=") ? 2 : 1;
                maxLength = byLength ? count(words, at, "MAXLEN") : NONE;
                minId = byLength ? null : words.id(at);
            } else if (words.isOption(at, "LIMIT")) {
                limit = count(words, ++at, "LIMIT");
            } else if (!adding) {
                throw RedisError.syntax();
            } else if (words.is(at, "NOMKSTREAM")) {
                creates = false;
            } else {
                break;
            }
        }
        return new Trim(maxLength, minId, roughly, limit, creates, at);
    }

    private static long count(Arguments words, int index, String option) {
        long count = words.number(index);
        if (count < 0) {
            throw new RedisError("The " + option + " argument must be >= 0.");
        }
        return count;
    }

    /** Refuses options that do not go together. */
    void check(boolean adding) {
        if (!trims() && limit > 0) {
            throw new RedisError("syntax error, LIMIT cannot be used without specifying a trimming strategy");
        }
        if (!trims() && !adding) {
            throw new RedisError("syntax error, XTRIM must be called with a trimming strategy");
        }
        if (limit != NONE && !roughly) {
            throw new RedisError("syntax error, LIMIT cannot be used without the special ~ option");
        }
    }

    boolean trims() {
        return maxLength != NONE || minId != null;
    }

    /** Returns how many entries went. */
    long apply(StreamLog log) {
        if (!trims()) {
            return 0;
        }
        long before = minId != null ? log.from(minId) : Math.max(log.first(), log.end() - maxLength);
        long most = limit == NONE ? BLOCK * BLOCK : limit;
        if (roughly && most > 0 && before - log.first() > most) {
            before = log.first() + most;
        }
        return log.trimBefore(roughly && before < log.end() ? before - (before - 1) % BLOCK : before);
    }
}
