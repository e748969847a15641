package io.streamhouse.server.sinks;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.server.followers.FollowerCatalog;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spells the changes of one table, in one of its schemas, as Debezium's events. */
final class Envelopes {
    private static final String STRUCT = "struct";

    private interface Payload {
        void write(JsonGenerator json) throws IOException;
    }

    private final Sink sink;
    private final TableName table;
    private final List<Column> columns;
    private final List<Integer> all;
    private final List<Integer> key;
    private final String keySchema;
    private final String valueSchema;

    Envelopes(Sink sink, FollowerCatalog.Followed followed) {
        this.sink = sink;
        table = followed.name();
        columns = followed.schema().visibleColumns();
        all = IntStream.range(0, columns.size()).boxed().toList();
        key = followed.schema().keyless() ? List.of() : followed.schema().key();
        keySchema = rowSchema(key, false, "Key").toString();
        valueSchema = envelopeSchema().toString();
    }

    /** Null in a table without a primary key. */
    byte @Nullable [] key(Change change) {
        return key.isEmpty() ? null : message(keySchema, json -> row(json, key, change.row()));
    }

    byte[] value(Change change, Instant now) {
        return message(valueSchema, json -> {
            json.writeStartObject();
            json.writeFieldName("before");
            row(json, all, change.before());
            json.writeFieldName("after");
            row(json, all, change.after());
            json.writeObjectFieldStart("source");
            json.writeStringField("connector", "streamhouse");
            json.writeStringField("name", sink.name());
            json.writeNumberField("ts_ms", Math.floorDiv(change.micros(), 1_000));
            json.writeNumberField("ts_us", change.micros());
            json.writeStringField("snapshot", Boolean.toString(change.kind() == Change.Kind.SNAPSHOT));
            json.writeStringField("db", table.schema());
            json.writeStringField("schema", table.schema());
            json.writeStringField("table", table.table());
            json.writeEndObject();
            json.writeStringField(
                    "op",
                    switch (change.kind()) {
                        case SNAPSHOT -> "r";
                        case INSERT -> "c";
                        case UPDATE -> "u";
                        case DELETE -> "d";
                    });
            json.writeNumberField("ts_ms", now.toEpochMilli());
            json.writeEndObject();
        });
    }

    private byte[] message(String schema, Payload payload) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(256);
        try (JsonGenerator json = Json.MAPPER.createGenerator(out)) {
            if (sink.schemas()) {
                json.writeStartObject();
                json.writeFieldName("schema");
                json.writeRawValue(schema);
                json.writeFieldName("payload");
            }
            payload.write(json);
            if (sink.schemas()) {
                json.writeEndObject();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    private void row(JsonGenerator json, List<Integer> indexes, @Nullable Object @Nullable [] row) throws IOException {
        if (row == null) {
            json.writeNull();
            return;
        }
        json.writeStartObject();
        for (int index : indexes) {
            json.writeFieldName(columns.get(index).name());
            DebeziumTypes.write(json, columns.get(index).type(), row[index], sink.schemas());
        }
        json.writeEndObject();
    }

    private ObjectNode envelopeSchema() {
        ObjectNode source = struct("io.streamhouse.Source", false);
        for (String name : List.of("connector", "name", "ts_ms", "ts_us", "snapshot", "db", "schema", "table")) {
            add(source, name, DebeziumTypes.plain(name.startsWith("ts_") ? "int64" : "string"), false);
        }
        ObjectNode envelope = struct(schemaName("Envelope"), false);
        add(envelope, "before", rowSchema(all, true, "Value"), true);
        add(envelope, "after", rowSchema(all, true, "Value"), true);
        add(envelope, "source", source, false);
        add(envelope, "op", DebeziumTypes.plain("string"), false);
        add(envelope, "ts_ms", DebeziumTypes.plain("int64"), true);
        return envelope;
    }

    private ObjectNode rowSchema(List<Integer> indexes, boolean optional, String suffix) {
        ObjectNode row = struct(schemaName(suffix), optional);
        indexes.forEach(index -> add(
                row,
                columns.get(index).name(),
                DebeziumTypes.schema(columns.get(index).type()),
                !key.contains(index)));
        return row;
    }

    /** Without the table's name, since a key's bytes choose its partition, and must outlast a rename. */
    private String schemaName(String suffix) {
        return "streamhouse." + sink.name().replaceAll("\\W", "_") + "." + suffix;
    }

    private static ObjectNode struct(String name, boolean optional) {
        ObjectNode struct =
                DebeziumTypes.plain(STRUCT).put("optional", optional).put("name", name);
        struct.putArray("fields");
        return struct;
    }

    private static void add(ObjectNode struct, String name, ObjectNode schema, boolean optional) {
        struct.withArrayProperty("fields").add(schema.put("optional", optional).put("field", name));
    }
}
