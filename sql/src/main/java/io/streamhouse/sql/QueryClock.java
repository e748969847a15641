package io.streamhouse.sql;

import java.util.List;
import java.util.regex.Pattern;

/** Sets one query's {@code now()} to a moment that its tables have reached. DuckDB's own is taken after they are planned. */
record QueryClock(long micros) {
    private static final Pattern READS = Pattern.compile("(?i)\\bnow\\b|(current_|transaction_|local)timestamp");

    /** A false alarm only costs a wait for the next cut. */
    static boolean isReadBy(String query) {
        return READS.matcher(query).find();
    }

    /** Macros in the query's current schema, which is searched before DuckDB's own functions. */
    List<String> definitions(String schema) {
        String macro = "CREATE MACRO " + schema + ".";
        String zoned = "() AS make_timestamptz(CAST(" + micros + " AS BIGINT))";
        return List.of(
                macro + "now" + zoned,
                macro + "get_current_timestamp" + zoned,
                macro + "transaction_timestamp" + zoned,
                macro + "current_localtimestamp() AS make_timestamp(CAST(" + micros + " AS BIGINT))");
    }
}
