package io.streamhouse.server.load;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;

/** Words what is wrong with a file. */
final class Refusals {
    private static final int LONGEST_VALUE_SHOWN = 40;

    private Refusals() {}

    static StreamhouseException invalid(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_FILE, message, hint);
    }

    /** The file can be read in more than one way, and the hint names the option that chooses. */
    static StreamhouseException ambiguous(String message, String hint) {
        return new StreamhouseException(ErrorCode.AMBIGUOUS_FILE, message, hint);
    }

    static StreamhouseException option(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_OPTION, message, hint);
    }

    static String show(String value) {
        boolean cut = value.codePointCount(0, value.length()) > LONGEST_VALUE_SHOWN;
        return "'" + (cut ? value.substring(0, value.offsetByCodePoints(0, LONGEST_VALUE_SHOWN)) + "..." : value) + "'";
    }

    /** The option that sets a column's type, safe to paste into a shell whatever the file calls the column. */
    static String typeOption(String column, String type) {
        String word = column + "=" + type;
        return "--type " + (word.matches("[\\w=]+") ? word : "'" + word.replace("'", "'\\''") + "'");
    }
}
