package io.streamhouse.server.cli;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a response says besides its rows.
 *
 * @param rows -1 if the statement has no result
 * @param settings those to send from now on, if the statement changed them
 */
record Answer(
        long rows,
        @Nullable String tier,
        @Nullable String asOf,
        @Nullable Map<String, String> settings) {}
