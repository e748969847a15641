package io.streamhouse.sql.promql.series;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;

/** Words the failures of PromQL. */
public final class Refusals {
    private static final int LONGEST_SHOWN = 200;

    private Refusals() {}

    public static StreamhouseException failed(String message, String hint) {
        return new StreamhouseException(ErrorCode.QUERY_FAILED, message, hint);
    }

    public static StreamhouseException nativeHistograms(String message) {
        return new StreamhouseException(
                ErrorCode.NOT_SUPPORTED,
                message,
                "Use classic histograms, whose series end in _bucket, _sum and _count.");
    }

    /** A user's text, short and on one line. */
    public static String shown(Object value) {
        String text = value.toString();
        return text.substring(0, Math.min(text.length(), LONGEST_SHOWN)).replaceAll("[\\p{Cc}\\p{Cs}]", " ")
                + (text.length() > LONGEST_SHOWN ? "..." : "");
    }
}
