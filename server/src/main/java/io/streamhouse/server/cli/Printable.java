package io.streamhouse.server.cli;

import java.util.HexFormat;
import org.jline.utils.WCWidth;

/** Text from a database, made harmless for a terminal. */
final class Printable {
    private Printable() {}

    /** Spells out each character that could move the cursor, start an escape sequence or reorder a line. */
    static String of(String text) {
        if (text.chars().noneMatch(Printable::isControl)) {
            return text;
        }
        StringBuilder printable = new StringBuilder();
        text.chars()
                .forEach(each -> printable.append(isControl(each) ? escape(each) : Character.toString((char) each)));
        return printable.toString();
    }

    static boolean isControl(int each) {
        return Character.isISOControl(each) || (each >= 0x2028 && each <= 0x202E) || (each >= 0x2066 && each <= 0x2069);
    }

    /** As JSON spells it. */
    private static String escape(int each) {
        return switch (each) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u" + HexFormat.of().toHexDigits((char) each);
        };
    }

    /** How many terminal columns printable text takes. */
    static int width(String text) {
        return text.codePoints()
                .map(each -> each < 0x7F ? 1 : Math.max(0, WCWidth.wcwidth(each)))
                .sum();
    }
}
