package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.connectors.cdc.capture.Mapping;
import io.streamhouse.connectors.cdc.mysql.log.LogPlace;

/**
 * Where reading resumes after a cut. It is stored with the cut, as JSON.
 *
 * @param format the version of that JSON
 * @param server the {@code server_uuid} of the server whose log it is
 * @param shift added to the files' numbers, so that positions go on growing when another log takes over
 * @param at the cut's own place
 * @param from the same, or where the oldest XA transaction began that was prepared and had not ended
 */
record Bookmark(int format, String server, long shift, LogPlace at, LogPlace from) {
    private static final int FORMAT = 1;

    /** For a log that does not continue the one in which the last cut has its position. */
    static Bookmark fresh(String server, LogPlace place, long lastPosition) {
        return new Bookmark(FORMAT, server, place.shiftPast(lastPosition), place, place);
    }

    static Bookmark parse(String json) {
        return Mapping.fromMemo(json, FORMAT, Bookmark.class);
    }

    Bookmark moved(LogPlace nextAt, LogPlace nextFrom) {
        return new Bookmark(FORMAT, server, shift, nextAt, nextFrom);
    }

    long position() {
        return at.position(shift);
    }
}
