package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.connectors.flink.table.TableOptions;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/** The options of a table that is followed. */
public final class StreamOptions {
    public static final ConfigOption<String> START =
            ConfigOptions.key("scan.start").stringType().noDefaultValue();
    public static final ConfigOption<String> TIME =
            ConfigOptions.key("scan.time").stringType().noDefaultValue();
    /** Where {@code $changes} starts unless told otherwise. Every other name ignores it, so a whole catalog can have it. */
    public static final ConfigOption<String> CHANGES_AFTER =
            ConfigOptions.key("scan.changes-after").stringType().noDefaultValue();

    public static final ConfigOption<Duration> IDLE_ADVANCE =
            ConfigOptions.key("scan.idle-advance").durationType().noDefaultValue();
    public static final ConfigOption<LateRows> LATE_ROWS =
            ConfigOptions.key("scan.late-rows").enumType(LateRows.class).defaultValue(LateRows.KEEP);

    private static final List<String> TIMED_STARTS = List.of("as-of", "after");

    private StreamOptions() {}

    /** Null if the options leave it to the table's name. */
    static @Nullable FeedPosition start(Face face, ReadableConfig options) {
        String start = options.getOptional(START).orElse("").toLowerCase(Locale.ROOT);
        if (TIMED_STARTS.contains(start) != options.getOptional(TIME).isPresent()) {
            throw new ValidationException(
                    "'scan.start' = 'as-of' or 'after' needs 'scan.time', and no other start takes it.");
        }
        return switch (start) {
            case "" -> changesAfter(face, options);
            case "snapshot" -> FeedPosition.snapshot();
            case "latest" -> FeedPosition.latest();
            case "earliest" -> FeedPosition.earliest();
            case "as-of" -> FeedPosition.asOf(TableOptions.micros(options, TIME));
            case "after" -> FeedPosition.after(TableOptions.micros(options, TIME));
            default ->
                throw new ValidationException(
                        "'scan.start' must be 'snapshot', 'latest', 'earliest', 'as-of' or 'after'.");
        };
    }

    private static @Nullable FeedPosition changesAfter(Face face, ReadableConfig options) {
        if (face.form() != Face.Form.CHANGES
                || options.getOptional(CHANGES_AFTER).isEmpty()) {
            return null;
        }
        TableDescription table = face.table();
        boolean replays = table.appendOnly() || (table.keepsHistory() && table.eventTime() == null);
        return replays ? FeedPosition.after(TableOptions.micros(options, CHANGES_AFTER)) : FeedPosition.latest();
    }
}
