package io.streamhouse.server.derived;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.continuous.AbsenceClause;
import io.streamhouse.sql.continuous.EarlyWindows;
import io.streamhouse.sql.syntax.Command;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parts a statement's options into those of the job and those of what it writes. */
final class JobOptions {
    static final String EVENT_TIME = "event_time";
    private static final String IDLE_ADVANCE = "idle_advance";
    private static final String STATE_TTL = "state_ttl";
    private static final String IDLE_ADVANCE_OF_ABSENCE = "2s";

    private JobOptions() {}

    static Derivation.Query query(Command.Derive statement, String text, @Nullable String schema, Instant now) {
        Map<String, String> tables = new HashMap<>(Map.of("scan.changes-after", now.toString()));
        String idle = statement
                .options()
                .getOrDefault(IDLE_ADVANCE, AbsenceClause.first(text).isPresent() ? IDLE_ADVANCE_OF_ABSENCE : "off");
        if (!idle.equalsIgnoreCase("off")) {
            tables.put("scan.idle-advance", millis(IDLE_ADVANCE, idle));
        }
        Map<String, String> settings = new HashMap<>();
        String ttl = statement.options().get(STATE_TTL);
        if (ttl != null) {
            settings.put("table.exec.state.ttl", millis(STATE_TTL, ttl));
        }
        boolean early = statement.emit().early();
        if (early) {
            settings.put("table.exec.emit.early-fire.enabled", "true");
            settings.put("table.exec.emit.early-fire.delay", "0ms");
        }
        return new Derivation.Query(
                early ? EarlyWindows.rewrite(text) : text, schema, statement.emit(), tables, settings);
    }

    private static String millis(String option, String text) {
        return Durations.parse(option, text).toMillis() + "ms";
    }

    static Map<String, String> ofTarget(Command.Derive statement, Derivation derivation) {
        Map<String, String> options = new HashMap<>(statement.options());
        options.keySet().removeAll(Set.of(IDLE_ADVANCE, STATE_TTL));
        if (!derivation.isStream() && (options.containsKey(EVENT_TIME) || options.containsKey("version"))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "A streaming table has no event_time and no version",
                    "Pick each key's row in the query, with ROW_NUMBER() OVER (PARTITION BY key ORDER BY time DESC) = 1.");
        }
        if (derivation.rowTime() != null) {
            if (options.containsKey("lateness")) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "The stream's event time " + derivation.rowTime()
                                + " follows its query's watermark, so it has no lateness of its own",
                        "Set lateness on the streams that the query reads.");
            }
            options.put(EVENT_TIME, derivation.rowTime());
        }
        return options;
    }
}
