package io.streamhouse.connectors.cdc.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.ingest.Alteration;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.kafka.broker.Message;
import io.streamhouse.connectors.cdc.kafka.message.Decoder;
import io.streamhouse.connectors.cdc.kafka.message.Layout;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.LogRecord;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.row.Key;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Messages go through the decoder and the applier into tables in memory. JSON is written with single quotes. */
final class MemoryTarget implements Target {
    private final MemoryHotStore hot = new MemoryHotStore();
    private final CutWriter cuts = new CutWriter(hot, 1, Cut.NONE, step -> {});
    private final Generation letters = new Generation(1, identify(DeadLetters.SCHEMA));
    private final Decoder decoder;
    private final Applier applier;
    private Layout layout;
    private TableWriter rows;
    private long generation = 1;
    private int lastColumnId;
    private long offset;

    /** Takes the names and values of options in turn. */
    MemoryTarget(String... given) {
        KafkaOptions options = options(given);
        decoder = new Decoder(options.format());
        applier = new Applier(
                options,
                this,
                new DeadLetters(TableWriter.create(hot, letters, 1), 0),
                new TruncateOrder(TruncateOrder.State.NONE));
        Optional.ofNullable(new MessageRows(options).declaredLayout()).ifPresent(this::reshape);
    }

    static KafkaOptions options(String... given) {
        Map<String, String> options = new HashMap<>(Map.of("table", "t"));
        for (int at = 0; at < given.length; at += 2) {
            options.put(given[at], given[at + 1]);
        }
        return KafkaOptions.of(options);
    }

    static byte[] bytes(String json) {
        return json == null ? null : json.replace('\'', '"').getBytes(UTF_8);
    }

    MemoryTarget send(String key, String value, String... header) {
        return send(0, bytes(key), bytes(value), header);
    }

    MemoryTarget send(int partition, byte[] key, byte[] value, String... header) {
        ConsumerRecord<byte[], byte[]> raw = new ConsumerRecord<>("t", partition, offset++, key, value);
        if (header.length > 0) {
            raw.headers().add(header[0], bytes(header[1]));
        }
        applier.apply(new Message(raw, decoder.decode(raw)), new Stamp(offset, offset));
        return this;
    }

    /** In the order of their keys, each with its values that are not NULL by column. */
    List<Map<String, Object>> table() {
        return layout == null ? List.of() : contents(new Generation(generation, layout.schema()));
    }

    List<String> reasons() {
        return contents(letters).stream()
                .map(row -> row.get("reason").toString())
                .toList();
    }

    List<Map<String, Object>> letters() {
        return contents(letters);
    }

    String types() {
        return layout.schema().visibleColumns().stream()
                .map(column -> column.name() + " " + column.type().sql())
                .collect(Collectors.joining(", "));
    }

    private List<Map<String, Object>> contents(Generation which) {
        HotTable table = hot.table(which);
        Map<Key, Map<String, Object>> current = new TreeMap<>();
        table.read(new OffsetRange(0, table.endOffset()), record -> {
            Object[] values = record.version().values();
            Map<String, Object> row = new LinkedHashMap<>();
            for (int index = 0; index < which.schema().visibleColumns().size(); index++) {
                if (values[index] != null) {
                    row.put(which.schema().columns().get(index).name(), values[index]);
                }
            }
            current.compute(
                    Key.of(which.schema(), values), (key, old) -> record.kind() == LogRecord.Kind.DELETE ? null : row);
        });
        return List.copyOf(current.values());
    }

    private TableSchema identify(TableSchema schema) {
        return new TableSchema(
                schema.columns().stream()
                        .map(each -> each.id() == Column.NEW ? each.withId(++lastColumnId) : each)
                        .toList(),
                schema.key(),
                schema.keyless());
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public void reshape(Layout next) {
        layout = next.with(identify(next.schema()));
        if (rows == null) {
            truncate();
        } else {
            cuts.alter(0, new Alteration(layout.schema(), layout.notices(), null));
        }
    }

    @Override
    public void truncate() {
        rows = TableWriter.create(hot, new Generation(++generation, layout.schema()), 1);
        cuts.admit(0, rows);
    }

    @Override
    public TableWriter rows() {
        return rows;
    }
}
