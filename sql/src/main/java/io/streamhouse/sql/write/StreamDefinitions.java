package io.streamhouse.sql.write;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.MetricColumns;
import io.streamhouse.catalog.table.StreamRules;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.syntax.Expression;
import io.streamhouse.sql.syntax.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the definitions of streams, and checks them. */
public final class StreamDefinitions {
    private static final String LATENESS = "lateness";
    private static final String DEDUP_KEY = "dedup_key";
    private static final String DEDUP_WINDOW = "dedup_window";
    private static final String RETENTION = "retention";
    private static final String MAX_LENGTH = "max_length";
    private static final List<String> OWN =
            List.of(Definitions.EVENT_TIME, LATENESS, DEDUP_KEY, DEDUP_WINDOW, RETENTION, MAX_LENGTH);
    private static final List<String> OF_TIERS =
            List.of("lake", "hot", "warm", "cold", "deletion_vectors", "partition_by", "cold_location");
    private static final Duration DEFAULT_WINDOW = Duration.ofMinutes(2);

    private StreamDefinitions() {}

    /** Without columns it has free fields. */
    public static NativeTable create(
            TableName name,
            List<Write.ColumnDefinition> definitions,
            Map<String, String> options,
            @Nullable String redisKey) {
        boolean free = definitions.isEmpty();
        NativeTable plain = Definitions.create(
                name,
                free
                        ? List.of(
                                new Write.ColumnDefinition("fields", DataType.Primitive.VARCHAR, true, Expression.NULL))
                        : definitions,
                List.of(),
                Map.of());
        List<Column> columns = new ArrayList<>(plain.columns());
        addHidden(columns, TableSchema.STREAM_ENTRY, DataType.Primitive.BIGINT);
        addHidden(columns, TableSchema.STREAM_ID, DataType.Primitive.VARCHAR);
        if (free) {
            addHidden(columns, "_bytes", new DataType.ListOf(DataType.Primitive.BLOB));
        }
        List<ColumnRule> rules = new ArrayList<>(plain.rules());
        Integer eventTimeId = null;
        String eventTime = options.get(Definitions.EVENT_TIME);
        if (eventTime != null) {
            int index = plain.index(eventTime);
            DataType type = columns.get(index).type();
            if (type != DataType.Primitive.TIMESTAMP && type != DataType.Primitive.TIMESTAMPTZ) {
                throw invalid(
                        "The column " + eventTime + " cannot be the event_time of " + name,
                        "Name a TIMESTAMP or TIMESTAMPTZ column.");
            }
            rules.set(index, rules.get(index).withNotNull(true));
            eventTimeId = columns.get(index).id();
        }
        return with(
                new NativeTable(
                        name,
                        new TableSchema(columns, List.of(rules.size()), true),
                        rules,
                        new StreamRules(free, eventTimeId, Duration.ZERO, null, null, null, redisKey)),
                options);
    }

    private static void addHidden(List<Column> columns, String name, DataType type) {
        if (columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(name))) {
            throw new StreamhouseException(
                    ErrorCode.ALREADY_EXISTS,
                    "Every stream has a column " + name + " of its own",
                    "Give yours another name.");
        }
        columns.add(new Column(columns.size() + 1, name, type));
    }

    /** The options that a stream shares with any table. Refuses those that it does not have. */
    public static Map<String, String> ofTiers(Map<String, String> options) {
        List<String> known = Stream.of(OWN, OF_TIERS, MetricColumns.OPTIONS)
                .flatMap(Collection::stream)
                .toList();
        // What is trimmed is to be gone.
        Map<String, String> shared = new HashMap<>(Map.of("history", "off"));
        options.forEach((name, value) -> {
            if (!known.contains(name)) {
                throw invalid(
                        "A stream has no option " + name,
                        Spelling.suggest(name, known, "Its options are " + String.join(", ", known) + "."));
            }
            if (!OWN.contains(name)) {
                shared.put(name, value);
            }
        });
        return shared;
    }

    /** The stream with these of its own options, but for the event time, changed. The value {@code default} unsets one. */
    public static NativeTable with(NativeTable table, Map<String, String> options) {
        StreamRules old = requireNonNull(table.stream());
        Duration lateness = option(
                options,
                LATENESS,
                old.lateness(),
                text -> text.matches("0+\\s*(ms|s|m|min|h|d)?") ? Duration.ZERO : Durations.parse(LATENESS, text));
        if (options.containsKey(LATENESS) && old.eventTimeId() == null) {
            throw invalid(
                    "lateness needs an event_time",
                    "Name the column when you create the stream: WITH (event_time = 'column').");
        }
        StreamRules next = new StreamRules(
                old.free(),
                old.eventTimeId(),
                Objects.requireNonNullElse(lateness, Duration.ZERO),
                dedup(table, old, options),
                option(options, RETENTION, old.retention(), text -> Durations.parse(RETENTION, text)),
                option(options, MAX_LENGTH, old.maxLength(), StreamDefinitions::length),
                old.redisKey());
        return new NativeTable(table.name(), table.schema(), table.rules(), next);
    }

    private static StreamRules.@Nullable Dedup dedup(
            NativeTable table, StreamRules rules, Map<String, String> options) {
        StreamRules.Dedup old = rules.dedup();
        Duration window = Objects.requireNonNullElse(
                option(
                        options,
                        DEDUP_WINDOW,
                        old == null ? null : old.window(),
                        text -> Durations.parse(DEDUP_WINDOW, text)),
                DEFAULT_WINDOW);
        StreamRules.Dedup keyed = option(options, DEDUP_KEY, old, text -> {
            List<String> names =
                    Arrays.stream(text.split(",", -1)).map(String::strip).toList();
            if (names.contains("")) {
                throw invalid("dedup_key lacks a name", "Write one name, or several with commas between them.");
            }
            return rules.free()
                    ? new StreamRules.Dedup(List.of(), names, window)
                    : new StreamRules.Dedup(
                            table.indexes(names).stream()
                                    .map(index -> table.columns().get(index).id())
                                    .toList(),
                            List.of(),
                            window);
        });
        if (keyed == null && !options.getOrDefault(DEDUP_WINDOW, "default").equalsIgnoreCase("default")) {
            throw invalid(
                    "dedup_window needs a dedup_key", "Say what makes two entries the same: dedup_key = 'column'.");
        }
        return keyed == null ? null : new StreamRules.Dedup(keyed.columnIds(), keyed.fields(), window);
    }

    private static Long length(String text) {
        if (!text.matches("[1-9]\\d{0,17}")) {
            throw invalid(
                    "max_length = '" + text + "' is not a number of entries",
                    "Write one such as 100000, or 'default' for no limit.");
        }
        return Long.valueOf(text);
    }

    private static <T> @Nullable T option(
            Map<String, String> options, String name, @Nullable T old, Function<String, T> parse) {
        String text = options.get(name);
        if (text == null) {
            return old;
        }
        return text.equalsIgnoreCase("default") ? null : parse.apply(text.strip());
    }

    /** What a statement gets that would change or remove a stream's entries. */
    public static StreamhouseException appendOnly(TableName name) {
        return new StreamhouseException(
                ErrorCode.NOT_SUPPORTED,
                name + " is a stream, so its entries cannot be changed or removed one by one",
                "Append with INSERT. The options retention and max_length, and TRUNCATE, remove the oldest entries.");
    }

    private static StreamhouseException invalid(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_OPTION, message, hint);
    }
}
