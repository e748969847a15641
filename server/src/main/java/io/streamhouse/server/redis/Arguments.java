package io.streamhouse.server.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.server.streams.StreamId;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The words of one command, of which the first is its name. */
record Arguments(List<byte[]> words) {
    private static final Pattern NUMBER = Pattern.compile("0|-?[1-9]\\d{0,18}");
    private static final int LONGEST_ID = 127;
    private static final int LONGEST_SHOWN = 128;

    /** The UTF-8 of a text, a character for each byte. */
    static String bytesOf(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    int size() {
        return words.size();
    }

    String text(int index) {
        return new String(words.get(index), ISO_8859_1);
    }

    /** As Redis repeats it, which is up to a zero byte. */
    String inMessage(int index) {
        return shown(index).split("\0", -1)[0];
    }

    /** Its start, which is longer than any keyword, number or id. */
    String shown(int index) {
        byte[] word = words.get(index);
        return new String(word, 0, Math.min(word.length, LONGEST_SHOWN), ISO_8859_1);
    }

    /** In lower case. */
    String keyword(int index) {
        return shown(index).toLowerCase(Locale.ROOT);
    }

    /** Whether there is such a word, and it is this one in any letter case. */
    boolean is(int index, String word) {
        return index < size()
                && words.get(index).length == word.length()
                && text(index).equalsIgnoreCase(word);
    }

    /** Whether the word is this option, and a value follows. */
    boolean isOption(int index, String option) {
        return index + 1 < size() && is(index, option);
    }

    long number(int index) {
        return number(index, "value is not an integer or out of range");
    }

    long number(int index, String otherwise) {
        try {
            if (NUMBER.matcher(shown(index)).matches()) {
                return Long.parseLong(text(index));
            }
        } catch (NumberFormatException e) {
            throw new RedisError(otherwise);
        }
        throw new RedisError(otherwise);
    }

    /** An id, whose sequence may be left out. */
    StreamId id(int index) {
        return id(shown(index), 0);
    }

    /** The same, or {@code -} or {@code +}. */
    StreamId idOrLimit(int index, long sequence) {
        return is(index, "-") ? StreamId.ZERO : is(index, "+") ? StreamId.MAX : id(shown(index), sequence);
    }

    /** The lowest id of an interval. */
    StreamId start(int index) {
        if (!excludes(index)) {
            return idOrLimit(index, 0);
        }
        StreamId id = id(shown(index).substring(1), 0);
        if (id.equals(StreamId.MAX)) {
            throw new RedisError("invalid start ID for the interval");
        }
        return id.next();
    }

    /** The highest id of an interval. */
    StreamId end(int index) {
        if (!excludes(index)) {
            return idOrLimit(index, -1);
        }
        StreamId id = id(shown(index).substring(1), -1);
        if (id.equals(StreamId.ZERO)) {
            throw new RedisError("invalid end ID for the interval");
        }
        return id.previous();
    }

    private boolean excludes(int index) {
        return words.get(index).length > 1 && words.get(index)[0] == '(';
    }

    static StreamId id(String text, long sequence) {
        StreamId id = parseId(text, sequence);
        if (id == null) {
            throw new RedisError("Invalid stream ID specified as stream command argument");
        }
        return id;
    }

    /** Null if it is no id. Takes the sequence of one that has none. */
    static @Nullable StreamId parseId(String text, long sequence) {
        if (text.length() > LONGEST_ID) {
            return null;
        }
        try {
            return text.indexOf('-') < 0 ? new StreamId(Long.parseUnsignedLong(text), sequence) : StreamId.parse(text);
        } catch (NumberFormatException e) {
            return null;
        }
    }
}
