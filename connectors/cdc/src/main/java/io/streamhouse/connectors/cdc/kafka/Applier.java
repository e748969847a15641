package io.streamhouse.connectors.cdc.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.Projection;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.kafka.broker.Message;
import io.streamhouse.connectors.cdc.kafka.message.Event;
import io.streamhouse.connectors.cdc.kafka.message.Field;
import io.streamhouse.connectors.cdc.kafka.message.Layout;
import io.streamhouse.connectors.cdc.kafka.message.UnfitException;
import io.streamhouse.connectors.cdc.kafka.message.Values;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies each message to the table as a whole, or makes a dead letter of it and changes no row. */
final class Applier {
    /** Under the hot tier's limit by more than its own overhead. */
    private static final long MOST_ROW_BYTES = 40 << 20;

    private static final long MOST_MOVING_BYTES = 64 << 20;
    private static final int VALUE_BYTES = 24;

    @SuppressWarnings("ArrayRecordComponent") // Nobody changes the row.
    private record Moving(TableSchema schema, @Nullable Object[] row) {}

    private final MessageRows messages;
    private final boolean appends;
    private final Target target;
    private final DeadLetters deadLetters;
    private final TruncateOrder truncates;

    /** Debezium changes a key by a delete and an insert, and the insert lacks the large values. Oldest first. */
    private final Map<Key, Moving> moving = new LinkedHashMap<>();

    private long movingBytes;

    Applier(KafkaOptions options, Target target, DeadLetters deadLetters, TruncateOrder truncates) {
        messages = new MessageRows(options);
        appends = options.appends();
        this.target = target;
        this.deadLetters = deadLetters;
        this.truncates = truncates;
    }

    /** Each message needs a stamp with a position of its own. */
    void apply(Message message, Stamp stamp) {
        Event event = message.event();
        try {
            if (event.kind() == Event.Kind.MALFORMED) {
                throw new UnfitException(event.fault());
            } else if (messages.makesRow(event)) {
                put(message, stamp);
            } else if (appends) {
                messages.requireRedundantTombstone();
            } else if (event.kind() == Event.Kind.TRUNCATE) {
                truncate(message);
            } else {
                remove(message, stamp);
            }
        } catch (UnfitException e) {
            deadLetters.add(message.raw(), e.reason(), stamp);
        }
    }

    private void put(Message message, Stamp stamp) {
        Event event = message.event();
        List<Field> fields = messages.fields(message, stamp.position());
        Layout present = target.layout();
        if (!appends) {
            truncates.change(message.raw().partition(), event.madeNanos());
            if (present != null) {
                messages.requireSameKey(event, present);
            }
        }
        Layout.Fitted fitted = (present == null ? messages.firstLayout(message, fields) : present).fit(fields);
        if (fitted.layout() != present) {
            target.reshape(fitted.layout());
        }
        Layout layout = requireNonNull(target.layout());
        @Nullable Object[] row = fitted.row();
        if (appends) {
            target.rows().insert(requireSmall(layout, row), stamp);
            return;
        }
        List<Field> formerKey = messages.formerKey(event);
        @Nullable Object[] former = formerKey == null ? row : requireSmall(layout, layout.keyOf(formerKey));
        fillUnavailable(event, layout, row, former);
        requireSmall(layout, row);
        if (formerKey != null && !Key.of(layout.schema(), former).equals(Key.of(layout.schema(), row))) {
            target.rows().erase(former, stamp);
        }
        target.rows().put(row, stamp);
        if (!moving.isEmpty()) {
            forget(Key.of(layout.schema(), row));
        }
    }

    private void fillUnavailable(Event event, Layout layout, @Nullable Object[] row, @Nullable Object[] former) {
        @Nullable Object[] old = null;
        for (String name : messages.unavailable(event)) {
            int index = layout.indexOf(name);
            if (index >= 0 || messages.rules().addsFields()) {
                old = old == null ? previous(event, layout, former) : old;
                // A large value is never NULL, so a row that has none there never had the value.
                if (old == null || index < 0 || old[index] == null) {
                    throw new UnfitException("it leaves out the unchanged value of " + Values.brief(name)
                            + ", which the table does not have");
                }
                row[index] = old[index];
            }
        }
    }

    private @Nullable Object @Nullable [] previous(Event event, Layout layout, @Nullable Object[] former) {
        if (event.otherKey().isEmpty()) {
            return event.op().equals("u") ? stored(requireSmall(layout, former)) : null;
        }
        @Nullable Object[] key = requireSmall(layout, layout.keyOf(event.otherKey()));
        Moving moved = moving.get(Key.of(layout.schema(), key));
        return moved == null
                ? stored(key)
                : Projection.between(moved.schema(), layout.schema()).apply(moved.row());
    }

    private @Nullable Object @Nullable [] stored(@Nullable Object[] key) {
        return target.rows().find(key).map(Version::values).orElse(null);
    }

    private void remove(Message message, Stamp stamp) {
        Layout layout = target.layout();
        List<Field> fields = layout == null ? null : messages.removedKey(message, layout);
        if (layout == null || fields == null) {
            return;
        }
        truncates.change(message.raw().partition(), message.event().madeNanos());
        @Nullable Object[] key = requireSmall(layout, layout.keyOf(fields));
        @Nullable Object[] old = message.event().otherKey().isEmpty() ? null : stored(key);
        if (old != null) {
            remember(Key.of(layout.schema(), key), new Moving(layout.schema(), old));
        }
        target.rows().erase(key, stamp);
    }

    private void remember(Key key, Moving row) {
        forget(key);
        moving.put(key, row);
        movingBytes += bytes(Arrays.asList(row.row()));
        while (movingBytes > MOST_MOVING_BYTES) {
            forget(moving.keySet().iterator().next());
        }
    }

    private void forget(Key key) {
        Moving gone = moving.remove(key);
        movingBytes -= gone == null ? 0 : bytes(Arrays.asList(gone.row()));
    }

    private void truncate(Message message) {
        Layout layout = target.layout();
        if (layout != null && layout.indexOf("__dbz__physicalTableIdentifier") >= 0) {
            throw new UnfitException("it truncates one of several tables that share the topic");
        }
        truncates.truncate(message.raw().partition(), message.event().madeNanos());
        if (layout != null) {
            target.truncate();
        }
    }

    private static @Nullable Object[] requireSmall(Layout layout, @Nullable Object[] row) {
        long bytes = bytes(Arrays.asList(row));
        for (int index : layout.schema().key()) {
            // The hot tier holds a key twice more, with each zero byte doubled.
            bytes += 4 * bytes(row[index]);
        }
        if (bytes > MOST_ROW_BYTES) {
            throw new UnfitException("its row would be over the limit of " + (MOST_ROW_BYTES >> 20) + " MiB");
        }
        return row;
    }

    private static long bytes(@Nullable Object value) {
        long bytes = VALUE_BYTES;
        if (value instanceof List<?> elements) {
            for (Object element : elements) {
                bytes += bytes(element);
            }
        } else if (value instanceof String text) {
            bytes += text.length() < 1 << 10 ? 3L * text.length() : text.getBytes(UTF_8).length;
        } else if (value instanceof byte[] binary) {
            bytes += binary.length;
        }
        return bytes;
    }
}
