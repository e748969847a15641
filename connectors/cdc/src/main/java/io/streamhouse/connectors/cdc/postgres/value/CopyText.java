package io.streamhouse.connectors.cdc.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Splits a row of {@code COPY ... TO STDOUT} in its text format. */
public final class CopyText {
    private static final String ESCAPE_LETTERS = "bfnrtv";
    private static final String ESCAPED = "\b\f\n\r\t\013";

    private CopyText() {}

    /** The row ends with its line feed. */
    public static @Nullable String[] fields(byte[] row, int count) {
        @Nullable String[] fields = new String[count];
        int start = 0;
        for (int index = 0; index < count; index++) {
            boolean escaped = false;
            int end = start;
            for (; row[end] != '\t' && row[end] != '\n'; end++) {
                escaped |= row[end] == '\\';
            }
            String raw = new String(row, start, end - start, UTF_8);
            fields[index] = escaped ? unescape(raw) : raw;
            start = end + 1;
        }
        if (start != row.length) {
            throw new IllegalStateException("a copied row has more than " + count + " fields");
        }
        return fields;
    }

    private static @Nullable String unescape(String raw) {
        if (raw.equals("\\N")) {
            return null;
        }
        StringBuilder text = new StringBuilder(raw.length());
        for (int at = 0; at < raw.length(); at++) {
            char next = raw.charAt(at);
            if (next == '\\') {
                next = raw.charAt(++at);
                int known = ESCAPE_LETTERS.indexOf(next);
                next = known < 0 ? next : ESCAPED.charAt(known);
            }
            text.append(next);
        }
        return text.toString();
    }
}
