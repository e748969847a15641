package io.streamhouse.connectors.cdc.kafka;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.kafka.broker.Message;
import io.streamhouse.connectors.cdc.kafka.message.Event;
import io.streamhouse.connectors.cdc.kafka.message.Field;
import io.streamhouse.connectors.cdc.kafka.message.FieldType;
import io.streamhouse.connectors.cdc.kafka.message.Format;
import io.streamhouse.connectors.cdc.kafka.message.JsonText;
import io.streamhouse.connectors.cdc.kafka.message.Layout;
import io.streamhouse.connectors.cdc.kafka.message.UnfitException;
import io.streamhouse.connectors.cdc.kafka.message.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Says which fields of a message make up its row and its key, for each format and mode. */
final class MessageRows {
    static final String PARTITION = "_kafka_partition";
    static final String OFFSET = "_kafka_offset";
    static final String TIMESTAMP = "_kafka_timestamp";
    static final String KEY = "_kafka_key";

    /** The hidden key of an append-only table. Offsets would not do: they start again when a topic is made anew. */
    static final String ROW = "_kafka_row";

    private static final String OP = "_op";
    private static final String UNAVAILABLE = "_unavailable";

    private final KafkaOptions options;
    private final boolean debezium;
    private final Layout.Rules rules;

    MessageRows(KafkaOptions options) {
        this.options = options;
        debezium = options.format() == Format.DEBEZIUM_JSON;
        Map<String, FieldType> declared = new LinkedHashMap<>();
        if (options.appends()) {
            declared.put(PARTITION, FieldType.plain(Primitive.INTEGER));
            declared.put(OFFSET, FieldType.plain(Primitive.BIGINT));
            declared.put(TIMESTAMP, FieldType.plain(Primitive.TIMESTAMPTZ));
            declared.put(KEY, FieldType.plain(Primitive.VARCHAR));
            if (debezium) {
                declared.put(OP, FieldType.plain(Primitive.VARCHAR));
                declared.put(UNAVAILABLE, FieldType.plain(new DataType.ListOf(Primitive.VARCHAR)));
            }
        }
        declared.putAll(options.rules().declared());
        rules = new Layout.Rules(declared, options.rules().addsFields());
    }

    Layout.Rules rules() {
        return rules;
    }

    /** The table before any message; null if only a message can tell its key. */
    @Nullable
    Layout declaredLayout() {
        List<Column> columns = new ArrayList<>();
        rules.declared().forEach((name, type) -> columns.add(new Column(Column.NEW, name, type.column())));
        columns.add(new Column(Column.NEW, ROW, Primitive.BIGINT));
        Layout keyless = new Layout(rules, new TableSchema(columns, List.of(columns.size() - 1), true), List.of());
        if (options.appends()) {
            return keyless;
        }
        boolean known = !options.key().isEmpty() && options.key().stream().allMatch(name -> keyless.indexOf(name) >= 0);
        return known ? Layout.first(rules, options.key(), List.of()) : null;
    }

    /** The layout that a table starts with, if this message is its first. */
    Layout firstLayout(Message message, List<Field> fields) {
        return Layout.first(rules, options.key().isEmpty() ? keyNames(message.event()) : options.key(), fields);
    }

    boolean makesRow(Event event) {
        return event.kind() == Event.Kind.PUT
                || (options.appends() && (event.kind() == Event.Kind.DELETE || event.kind() == Event.Kind.TRUNCATE));
    }

    /** The fields of the row that a message makes. Those that are {@link #unavailable} have no value. */
    List<Field> fields(Message message, long position) {
        Event event = message.event();
        List<Field> fields = new ArrayList<>(event.kind() == Event.Kind.PUT ? event.after() : event.before());
        List<String> unavailable = unavailable(event);
        if (!unavailable.isEmpty()) {
            fields.replaceAll(field -> unavailable.contains(field.name()) ? field.withoutValue() : field);
        }
        if (options.appends()) {
            ConsumerRecord<byte[], byte[]> raw = message.raw();
            fields.add(Field.of(PARTITION, raw.partition()));
            fields.add(Field.of(OFFSET, raw.offset()));
            fields.add(Field.of(TIMESTAMP, timestamp(raw)));
            fields.add(Field.of(KEY, spell(raw.key())));
            fields.add(Field.of(ROW, position));
            if (debezium) {
                fields.add(Field.of(OP, event.op()));
                fields.add(Field.of(UNAVAILABLE, unavailable.isEmpty() ? null : unavailable));
            }
            return fields;
        }
        for (String name : options.key().isEmpty() ? keyNames(event) : options.key()) {
            Field inKey = Field.named(fields, name) == null ? inMessageKey(message, name) : null;
            if (inKey != null) {
                fields.add(inKey);
            }
        }
        return fields;
    }

    /** The fields that hold Debezium's placeholder. A snapshot reads every value, so there the same text is data. */
    List<String> unavailable(Event event) {
        return !debezium || event.op().equals("r")
                ? List.of()
                : (event.kind() == Event.Kind.PUT ? event.after() : event.before())
                        .stream()
                                .filter(options.placeholder()::standsIn)
                                .map(Field::name)
                                .toList();
    }

    /** Debezium's follows a delete, which has its own row in an append-only table. Any other would be lost there. */
    void requireRedundantTombstone() {
        if (!debezium) {
            throw new UnfitException("it is a tombstone, and the table is append-only");
        }
    }

    /** Debezium's key is the table's, unless the user named another. Rows that it tells apart must not be merged. */
    void requireSameKey(Event event, Layout layout) {
        if (options.key().isEmpty()) {
            List<String> names = keyNames(event);
            List<Integer> key = layout.schema().key();
            if (names.size() != key.size() || !names.stream().allMatch(name -> key.contains(layout.indexOf(name)))) {
                throw new UnfitException(
                        "its key has the fields " + Values.brief(names) + ", which are not the table's key");
            }
        }
    }

    /**
     * The key of the row that a delete or a tombstone removes; null for a tombstone that only follows such a delete. The
     * message's key comes first, since the old row may have filler where the source did not log a column.
     */
    @Nullable
    List<Field> removedKey(Message message, Layout layout) {
        Event event = message.event();
        List<String> names =
                layout.schema().keyColumns().stream().map(Column::name).toList();
        List<Field> key = names.stream()
                .map(name -> inMessageKey(message, name))
                .filter(Objects::nonNull)
                .toList();
        if (key.size() == names.size()) {
            requireSameKey(event, layout);
            return key;
        }
        if (event.kind() == Event.Kind.DELETE) {
            return event.before();
        }
        if (debezium && !options.key().isEmpty()) {
            return null;
        }
        Field bare = Field.named(event.key(), "");
        return bare != null && names.size() == 1 ? List.of(new Field(names.get(0), bare.json(), null)) : key;
    }

    /** The key that an update had before, where the table's key is the user's choice and Debezium sees no change of key. */
    @Nullable
    List<Field> formerKey(Event event) {
        Predicate<String> known = name -> {
            Field old = Field.named(event.before(), name);
            return old != null && old.json() != null && !options.placeholder().standsIn(old);
        };
        return event.op().equals("u")
                        && !options.key().isEmpty()
                        && options.key().stream().allMatch(known)
                ? event.before()
                : null;
    }

    private static @Nullable Field inMessageKey(Message message, String name) {
        return name.equalsIgnoreCase(KEY)
                ? Field.of(KEY, spell(message.raw().key()))
                : Field.named(message.event().key(), name);
    }

    private static List<String> keyNames(Event event) {
        if (event.key().isEmpty() || event.key().get(0).name().isEmpty()) {
            throw new UnfitException(
                    "its key is not a JSON object; such a topic needs the option key, or mode = 'append'");
        }
        return event.key().stream().map(Field::name).toList();
    }

    /** Null if the message has none that a column can hold. */
    static @Nullable Instant timestamp(ConsumerRecord<byte[], byte[]> raw) {
        return raw.timestamp() < 0 || raw.timestamp() >= Long.MAX_VALUE / 1_000
                ? null
                : Instant.ofEpochMilli(raw.timestamp());
    }

    /** Bytes as their text if that is UTF-8, and otherwise as {@code \x} and hexadecimal digits. */
    static @Nullable String spell(byte @Nullable [] bytes) {
        if (bytes == null) {
            return null;
        }
        String text = JsonText.utf8(bytes);
        return text == null || text.startsWith("\\x") ? "\\x" + HexFormat.of().formatHex(bytes) : text;
    }
}
