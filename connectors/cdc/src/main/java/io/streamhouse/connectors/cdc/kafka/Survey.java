package io.streamhouse.connectors.cdc.kafka;

import io.streamhouse.connectors.cdc.kafka.broker.Message;
import io.streamhouse.connectors.cdc.kafka.message.Field;
import io.streamhouse.connectors.cdc.kafka.message.Layout;
import io.streamhouse.connectors.cdc.kafka.message.UnfitException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Settles a table's types from its first messages before any is written, so that a price of 10 is not taken for an integer. */
final class Survey {
    private static final int MOST_MESSAGES = 20_000;
    private static final long MOST_BYTES = 64 << 20;

    private final MessageRows messages;
    private @Nullable Layout layout;
    private int count;
    private long bytes;

    Survey(KafkaOptions options) {
        messages = new MessageRows(options);
        layout = messages.declaredLayout();
    }

    boolean wantsMore() {
        return count < MOST_MESSAGES && bytes < MOST_BYTES;
    }

    void add(Message message) {
        count++;
        bytes += Math.max(0, message.raw().serializedValueSize());
        if (messages.makesRow(message.event())) {
            layout = learn(message);
        }
    }

    private @Nullable Layout learn(Message message) {
        try {
            List<Field> fields = messages.fields(message, 0);
            return (layout == null ? messages.firstLayout(message, fields) : layout).learn(fields);
        } catch (UnfitException e) {
            return layout;
        }
    }

    /** Null if no message has told the table's key. */
    @Nullable
    Layout layout() {
        return layout;
    }
}
