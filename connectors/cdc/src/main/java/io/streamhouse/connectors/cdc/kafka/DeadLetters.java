package io.streamhouse.connectors.cdc.kafka;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.kafka.message.Decoder;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The table of the messages that could not be applied, and of the offsets that could not be read. */
final class DeadLetters {
    static final String TABLE = "dead_letters";
    static final TableSchema SCHEMA = new TableSchema(
            List.of(
                    new Column(Column.NEW, MessageRows.PARTITION, Primitive.INTEGER),
                    new Column(Column.NEW, MessageRows.OFFSET, Primitive.BIGINT),
                    new Column(Column.NEW, MessageRows.TIMESTAMP, Primitive.TIMESTAMPTZ),
                    new Column(Column.NEW, MessageRows.KEY, Primitive.VARCHAR),
                    new Column(Column.NEW, "reason", Primitive.VARCHAR),
                    new Column(Column.NEW, "payload", Primitive.VARCHAR),
                    new Column(Column.NEW, MessageRows.ROW, Primitive.BIGINT)),
            List.of(6),
            true);

    private static final int MOST_KEY_BYTES = 1 << 20;

    private final TableWriter writer;
    private long count;

    DeadLetters(TableWriter writer, long count) {
        this.writer = writer;
        this.count = count;
    }

    void add(ConsumerRecord<byte[], byte[]> raw, String reason, Stamp stamp) {
        Instant time = MessageRows.timestamp(raw);
        Long micros = time == null ? null : TimeUnit.MILLISECONDS.toMicros(time.toEpochMilli());
        add(
                stamp,
                raw.partition(),
                raw.offset(),
                micros,
                spell(raw.key(), MOST_KEY_BYTES),
                reason,
                spell(raw.value(), Decoder.MOST_MESSAGE_BYTES),
                stamp.position());
    }

    void add(Gap gap, Stamp stamp) {
        add(stamp, gap.partition(), gap.offset(), null, null, gap.reason(), null, stamp.position());
    }

    private void add(Stamp stamp, @Nullable Object... row) {
        writer.insert(row, stamp);
        count++;
    }

    private static @Nullable String spell(byte @Nullable [] bytes, int most) {
        return MessageRows.spell(bytes == null || bytes.length <= most ? bytes : Arrays.copyOf(bytes, most));
    }

    long count() {
        return count;
    }
}
