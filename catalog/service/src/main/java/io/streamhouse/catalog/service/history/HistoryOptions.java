package io.streamhouse.catalog.service.history;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Table;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The options {@code history} and {@code event_time}. */
public final class HistoryOptions {
    public static final String HISTORY = "history";
    public static final String EVENT_TIME = "event_time";

    private static final String DEFAULT_RETENTION = "90d";
    private static final Duration SHORTEST_RETENTION = Duration.ofSeconds(1);
    private static final Set<DataType> TIMES =
            Set.of(DataType.Primitive.DATE, DataType.Primitive.TIMESTAMP, DataType.Primitive.TIMESTAMPTZ);

    private HistoryOptions() {}

    /** How long a version is kept once it has been replaced, or null if not at all. */
    public static @Nullable Duration retention(Map<String, String> options) {
        String text = options.getOrDefault(HISTORY, DEFAULT_RETENTION).strip();
        if (text.toLowerCase(Locale.ROOT).matches("off|none|false|0+\\s*(ms|s|m|min|h|d)?")) {
            return null;
        }
        Duration retention = Durations.parse(HISTORY, text);
        if (retention.compareTo(SHORTEST_RETENTION) < 0) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "history = '" + text + "' is under a second",
                    "Choose '1s' or more, or 'off'.");
        }
        return retention;
    }

    static @Nullable Duration retention(SourceRecord source, TableRecord table) {
        return retention(table.options().containsKey(HISTORY) ? table.options() : source.options());
    }

    static void requireNoEventTime(SourceRecord source) {
        if (source.options().containsKey(EVENT_TIME)) {
            throw onlyNative(source.name());
        }
    }

    /** The id of the column that a table's option names, which is settled before the table's first cut. */
    static @Nullable Integer eventTimeId(SourceRecord source, TableRecord record) {
        String name = record.options().get(EVENT_TIME);
        Table table = record.table();
        if (!source.isNative() || table.generation() == null) {
            throw onlyNative(table.name().toString());
        }
        if (record.liveSinceMicros() != 0) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "The event_time of " + table.name() + " cannot be changed, since its history is ordered by it",
                    "Make another table with CREATE TABLE ... WITH (event_time = ...), and insert the rows into that.");
        }
        if (name == null) {
            return null;
        }
        return table.generation().schema().visibleColumns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name) && TIMES.contains(column.type()))
                .findAny()
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "event_time = '" + name + "' is no date or timestamp column of " + table.name(),
                        "Name the column that says from when each version of a row holds."))
                .id();
    }

    private static StreamhouseException onlyNative(String name) {
        return new StreamhouseException(
                ErrorCode.INVALID_OPTION,
                name + " cannot have an event_time",
                "It is an option of CREATE TABLE. The versions of a source's tables begin with their commits.");
    }
}
