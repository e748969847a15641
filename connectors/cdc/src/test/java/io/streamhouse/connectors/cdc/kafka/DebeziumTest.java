package io.streamhouse.connectors.cdc.kafka;

import static io.streamhouse.connectors.cdc.kafka.MemoryTarget.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.Notice;
import java.math.BigDecimal;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;

/** Change events, written by Kafka Connect's own converter where their spelling matters. */
class DebeziumTest {
    private static final String GONE = "__debezium_unavailable_value";
    private static final Schema KEY =
            SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).build();

    private static JsonConverter converter(boolean schemas, String decimals) {
        JsonConverter converter = new JsonConverter();
        converter.configure(Map.of("schemas.enable", schemas, "decimal.format", decimals), false);
        return converter;
    }

    private static void send(MemoryTarget target, JsonConverter converter, int id, String op, Struct after) {
        Schema envelope = SchemaBuilder.struct()
                .field("after", after.schema())
                .field("op", Schema.STRING_SCHEMA)
                .build();
        Struct event = new Struct(envelope).put("op", op).put("after", op.equals("d") ? null : after);
        target.send(
                0,
                converter.fromConnectData("t", KEY, new Struct(KEY).put("id", id)),
                op.isEmpty() ? null : converter.fromConnectData("t", envelope, event));
    }

    private static MemoryTarget debezium(String... options) {
        return new MemoryTarget(Stream.concat(Stream.of("format", "debezium-json"), Stream.of(options))
                .toArray(String[]::new));
    }

    @Property(tries = 150, seed = "1")
    void anyHistoryOfChangesEndsAsItsSourceDoes(@ForAll long seed, @ForAll boolean schemas, @ForAll boolean numeric) {
        Random random = new Random(seed);
        JsonConverter converter = converter(schemas, numeric ? "NUMERIC" : "BASE64");
        MemoryTarget target =
                schemas ? debezium() : debezium("columns", "price DECIMAL(38,3) BASE64, at TIMESTAMP MILLIS");
        Map<Integer, Map<String, Object>> model = new TreeMap<>();
        int bad = 0;
        for (int step = 0; step < 60; step++) {
            Schema schema = SchemaBuilder.struct()
                    .optional()
                    .field("id", Schema.INT32_SCHEMA)
                    .field("price", Decimal.builder(3).build())
                    .field("at", Timestamp.SCHEMA)
                    .field("body", Schema.STRING_SCHEMA)
                    .field("late" + step / 20, Schema.FLOAT64_SCHEMA)
                    .build();
            int id = random.nextInt(6);
            int choice = random.nextInt(20);
            boolean unchanged = model.containsKey(id) && random.nextBoolean();
            long millis = random.nextLong() >> 16;
            BigDecimal price = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), 3);
            double late = random.nextGaussian();
            Object body = unchanged ? model.get(id).get("body") : "\u20ac\"\n" + step;
            Struct after = new Struct(schema)
                    .put("id", id)
                    .put("price", price)
                    .put("at", new Date(millis))
                    .put("body", unchanged ? GONE : body)
                    .put("late" + step / 20, late);
            if (choice == 0) {
                send(target, converter, id, "t", after);
                model.clear();
            } else if (choice < 5) {
                send(target, converter, id, random.nextBoolean() ? "d" : "", after);
                model.remove(id);
            } else if (choice < 7) {
                send(target, converter, id, "x", after);
                bad++;
            } else {
                send(target, converter, id, model.containsKey(id) ? "u" : "c", after);
                model.put(
                        id,
                        Map.of(
                                "id",
                                (long) id,
                                "price",
                                price,
                                "at",
                                millis * 1_000,
                                "body",
                                body,
                                "late" + step / 20,
                                late));
            }
        }
        assertThat(target.reasons()).hasSize(bad);
        assertThat(target.table()).isEqualTo(List.copyOf(model.values()));
    }

    @Test
    void logicalTypesBecomeTheirTwinsOrExactText() {
        Schema variable = SchemaBuilder.struct()
                .name("io.debezium.data.VariableScaleDecimal")
                .field("scale", Schema.INT32_SCHEMA)
                .field("value", Schema.BYTES_SCHEMA)
                .build();
        Schema schema = SchemaBuilder.struct()
                .optional()
                .field("id", Schema.INT32_SCHEMA)
                .field("small", Schema.INT8_SCHEMA)
                .field("real", Schema.FLOAT32_SCHEMA)
                .field(
                        "day",
                        SchemaBuilder.int32().name("io.debezium.time.Date").build())
                .field(
                        "time",
                        SchemaBuilder.int64().name("io.debezium.time.MicroTime").build())
                .field(
                        "nanos",
                        SchemaBuilder.int64()
                                .name("io.debezium.time.NanoTimestamp")
                                .build())
                .field(
                        "zoned",
                        SchemaBuilder.string()
                                .name("io.debezium.time.ZonedTimestamp")
                                .build())
                .field(
                        "uuid",
                        SchemaBuilder.string().name("io.debezium.data.Uuid").build())
                .field("free", variable)
                .field(
                        "list",
                        SchemaBuilder.array(Decimal.builder(1)
                                        .parameter("connect.decimal.precision", "3")
                                        .build())
                                .build())
                .field(
                        "map",
                        SchemaBuilder.map(Schema.STRING_SCHEMA, Schema.INT32_SCHEMA)
                                .build())
                .field("none", Schema.OPTIONAL_BYTES_SCHEMA)
                .build();
        MemoryTarget target = debezium();
        send(
                target,
                converter(true, "BASE64"),
                1,
                "r",
                new Struct(schema)
                        .put("id", 1)
                        .put("small", (byte) -3)
                        .put("real", Float.NaN)
                        .put("day", -719_162)
                        .put("time", 1L)
                        .put("nanos", -1L)
                        .put("zoned", "1970-01-01T00:00:01.5+00:00")
                        .put("uuid", new UUID(0, 1).toString())
                        .put("free", new Struct(variable).put("scale", 40).put("value", new byte[] {1}))
                        .put("list", List.of(new BigDecimal("1.5")))
                        .put("map", Map.of("a", 1)));
        assertThat(target.types())
                .isEqualTo(
                        "id BIGINT, small SMALLINT, real REAL, day DATE, time TIME, nanos VARCHAR, zoned TIMESTAMPTZ, "
                                + "uuid UUID, free VARCHAR, list DECIMAL(3,1)[], map VARCHAR, none BLOB");
        assertThat(target.table().get(0).values())
                .hasToString("[1, -3, NaN, -719162, 1, 1969-12-31T23:59:59.999999999, 1500000, " + new UUID(0, 1)
                        + ", 0." + "0".repeat(39) + "1, [1.5], {\"a\":1}]");
        assertThat(target.layout().notices()).extracting(Notice::column).containsExactly("nanos", "free", "map");
    }

    @Test
    void aWiderSchemaWidensItsColumnBeforeAValueNeedsIt() {
        MemoryTarget target = debezium();
        JsonConverter converter = converter(true, "BASE64");
        for (Schema type : List.of(Schema.FLOAT32_SCHEMA, Schema.FLOAT64_SCHEMA)) {
            Schema schema = SchemaBuilder.struct()
                    .field("id", Schema.INT32_SCHEMA)
                    .field("x", type)
                    .build();
            send(
                    target,
                    converter,
                    1,
                    "c",
                    new Struct(schema)
                            .put("id", 1)
                            .put("x", type == Schema.FLOAT32_SCHEMA ? (Object) 0.1f : (Object) 0.1));
        }
        assertThat(target.table()).containsExactly(Map.of("id", 1L, "x", 0.1));
    }

    @Test
    void aChangeOfKeyCarriesTheUnchangedValuesOverWhicheverHalfComesFirst() {
        MemoryTarget target = debezium()
                .send("{'id':1}", "{'op':'c','after':{'id':1,'body':'large'}}")
                .send("{'id':1}", "{'op':'d','before':{'id':1,'body':''}}", "__debezium.newkey", "{'id':2}")
                .send("{'id':1}", null)
                .send(
                        "{'id':2}",
                        "{'op':'c','after':{'id':2,'body':'" + GONE + "','more':1}}",
                        "__debezium.oldkey",
                        "{'id':1}")
                .send("{'id':3}", "{'op':'c','after':{'id':3,'body':'" + GONE + "'}}", "__debezium.oldkey", "{'id':2}")
                .send("{'id':2}", "{'op':'d'}", "__debezium.newkey", "{'id':3}");
        assertThat(target.table()).hasToString("[{id=3, body=large}]");
        assertThat(target.reasons()).isEmpty();
    }

    @Test
    void aPlaceholderIsNeverStoredExceptAsTheDataOfASnapshot() {
        MemoryTarget target = debezium("unavailable_value", "??", "columns", "list INTEGER[], blob BLOB")
                .send("{'id':1}", "{'op':'r','after':{'id':1,'list':[7],'blob':'AA==','text':'??'}}")
                .send("{'id':1}", "{'op':'u','after':{'id':1,'list':[63,63],'blob':'Pz8=','text':'new'}}")
                .send("{'id':2}", "{'op':'u','after':{'id':2,'text':'??'}}")
                .send("{'id':1}", "{'op':'u','after':{'id':1,'unseen':'??'}}");
        assertThat(target.table()).hasSize(1);
        assertThat(target.table().get(0))
                .containsEntry("list", List.of(7))
                .containsEntry("blob", new byte[1])
                .containsEntry("text", "new");
        assertThat(target.reasons()).hasSize(2).allMatch(reason -> reason.contains("unchanged value"));
    }

    @Test
    void aKeyOfTheUsersChoiceFollowsTheOldRow() {
        MemoryTarget target = debezium("key", "code")
                .send(null, "{'op':'c','after':{'code':'a'}}")
                .send(null, "{'op':'c','after':{'code':'x'}}")
                .send(null, "{'op':'u','before':{'code':'a'},'after':{'code':'b'}}")
                .send(null, "{'op':'d','before':{'code':'x'}}")
                .send(null, null);
        assertThat(target.table()).hasToString("[{code=b}]");
        assertThat(target.reasons()).isEmpty();
    }

    @Test
    void aMessageWithAnotherKeyOrNoneChangesNoRow() {
        MemoryTarget target = debezium()
                .send(null, "{'op':'c','after':{'id':0}}")
                .send("{'id':1}", "{'op':'c','after':{'id':1}}")
                .send("{'id':1,'part':2}", "{'op':'c','after':{'id':1,'part':2}}")
                .send("{'id':1,'part':2}", null);
        assertThat(target.table()).hasToString("[{id=1}]");
        assertThat(target.reasons()).hasSize(3);
    }

    @Test
    void anEventOnTheWrongSideOfAnotherPartitionsTruncateIsADeadLetter() {
        MemoryTarget target = debezium()
                .send(1, bytes("{'id':1}"), bytes("{'op':'c','ts_ms':20,'after':{'id':1}}"))
                .send(0, null, bytes("{'op':'t','ts_ms':10}"));
        assertThat(target.table()).hasSize(1);
        target.send(0, null, bytes("{'op':'t','ts_ms':30}"))
                .send(1, bytes("{'id':2}"), bytes("{'op':'c','ts_ms':25,'after':{'id':2}}"));
        assertThat(target.table()).isEmpty();
        assertThat(target.reasons()).hasSize(2);
    }

    @Test
    void anAppendOnlyTableKeepsEveryEvent() {
        MemoryTarget target = debezium("mode", "append")
                .send(null, "{'op':'u','after':{'id':1,'body':'" + GONE + "'}}")
                .send(null, "{'op':'d','before':{'id':1}}")
                .send(null, null)
                .send(null, "{'op':'t'}");
        assertThat(target.table().toString().replace("_kafka_partition=0, _kafka_", ""))
                .isEqualTo(
                        "[{offset=0, _op=u, _unavailable=[body], id=1}, {offset=1, _op=d, id=1}, {offset=3, _op=t}]");
        assertThat(target.reasons()).isEmpty();
    }
}
