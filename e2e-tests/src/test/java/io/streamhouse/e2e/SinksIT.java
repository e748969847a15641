package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.kafka.broker.KafkaUrl;
import io.streamhouse.connectors.cdc.kafka.broker.TopicWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Sinks into a real broker. JSON is written with single quotes here. */
class SinksIT {
    private static final ObjectMapper JSON = new ObjectMapper();

    private static KafkaBroker broker = Shared.kafka();

    private final Streamhouse house = Shared.streamhouse();

    @AfterEach
    void drop() {
        Shared.streamhouse().sql("DROP SOURCE IF EXISTS back; DROP SCHEMA IF EXISTS outbox CASCADE");
    }

    private static String into(String topic) {
        return " INTO KAFKA 'kafka://" + broker.address() + "/" + topic + "'";
    }

    /** The committed messages, until one has these words. Each partition's are in their order. */
    private static List<ConsumerRecord<String, String>> readUntil(String topic, String words) {
        List<ConsumerRecord<String, String>> messages = new ArrayList<>();
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.address(),
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "fetch.max.wait.ms",
                        50),
                new StringDeserializer(),
                new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(each -> new TopicPartition(topic, each.partition()))
                    .toList();
            consumer.assign(partitions);
            Await.until(topic + " has " + words, () -> {
                consumer.poll(Duration.ofMillis(100)).forEach(messages::add);
                return messages.stream()
                        .anyMatch(message -> String.valueOf(message.value()).contains(words));
            });
        }
        return messages;
    }

    private static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String brief(ConsumerRecord<String, String> message) {
        JsonNode value = message.value() == null ? null : parse(message.value());
        return (message.key()
                        + (value == null
                                ? ""
                                : " " + value.get("op").asText() + " " + value.get("before") + " "
                                        + value.get("after")))
                .replace('"', '\'');
    }

    @Test
    void aUsersSinkShowsWhatTheUserSeesAndStopsWithTheGrant() {
        String token = house.sql("CREATE USER sender").rows().get(0).get(1);
        try {
            house.sql("""
        CREATE SCHEMA outbox; CREATE TABLE outbox.own (id INT PRIMARY KEY); INSERT INTO outbox.own VALUES (1), (2);
        GRANT CREATE ON WORKSPACE default TO sender; GRANT SELECT ON outbox.own TO sender;
        CREATE ROW FILTER f ON outbox.own FOR sender USING (id > 1)""");
            house.sqlAs(token, "CREATE SINK own FROM outbox.own" + into("own"));
            assertThat(readUntil("own", "\"id\":2")).hasSize(1);
            house.sql("REVOKE SELECT ON outbox.own FROM sender; INSERT INTO outbox.own VALUES (3)");
            awaitError("own", "sender does not have SELECT on outbox.own");
        } finally {
            house.sql("DROP SCHEMA IF EXISTS outbox CASCADE; DROP USER sender");
        }
    }

    private void awaitError(String name, String words) {
        Await.untilAsserted(
                name + " fails",
                () -> assertThat(house.sql("SELECT error FROM sys.jobs WHERE object_name = '" + name + "'")
                                .value())
                        .contains(words));
    }

    @Test
    void followsATableThroughItsChangesOfSchema() {
        try (Replica replica = new Replica(
                "CREATE TABLE t (id int PRIMARY KEY, price numeric(5,2), old text)",
                "INSERT INTO t VALUES (1, 1.5, 'a')")) {
            replica.start();
            replica.sql("CREATE SCHEMA outbox; CREATE SINK plain FROM t" + into("plain")
                    + "; CREATE REFLEX dear ON t WHEN price > 2 THEN INSERT INTO outbox.dear");
            replica.write(
                    "UPDATE t SET price = 2", "INSERT INTO t VALUES (2, NULL, 'b')", "DELETE FROM t WHERE id = 1");
            readUntil("plain", "\"d\"");
            replica.write("ALTER TABLE t DROP old", "UPDATE t SET price = 1");
            replica.sql("SYNC $source");
            replica.write("UPDATE t SET price = 3", "TRUNCATE t", "INSERT INTO t VALUES (777)");
            assertThat(readUntil("plain", "\"id\":777"))
                    .extracting(SinksIT::brief)
                    .containsExactly(
                            "{'id':1} r null {'id':1,'price':'1.50','old':'a'}",
                            "{'id':1} u {'id':1,'price':'1.50','old':'a'} {'id':1,'price':'2.00','old':'a'}",
                            "{'id':2} c null {'id':2,'price':null,'old':'b'}",
                            "{'id':1} d {'id':1,'price':'2.00','old':'a'} null",
                            "{'id':1}",
                            "{'id':2} u {'id':2,'price':null} {'id':2,'price':'1.00'}",
                            "{'id':2} u {'id':2,'price':'1.00'} {'id':2,'price':'3.00'}",
                            "{'id':2} d {'id':2,'price':'3.00'} null",
                            "{'id':2}",
                            "{'id':777} c null {'id':777,'price':null}");
            Await.untilAsserted(
                    "the reflex has outlasted the dropped column",
                    () -> assertThat(house.sql("SELECT id, price, old FROM outbox.dear")
                                    .rows())
                            .hasToString("[[2, 3.00, null]]"));
            replica.sql("DROP SOURCE $source CASCADE");
        }
    }

    @Test
    void everyTypeComesBackThroughAKafkaSource() {
        house.sql("""
                CREATE SCHEMA outbox;
                CREATE TABLE outbox.t (id BIGINT PRIMARY KEY, a BOOLEAN, b SMALLINT, c INT, d REAL, e DOUBLE, f TEXT, g BLOB, h UUID,
                    i DATE, j TIME, k TIMESTAMP, l TIMESTAMPTZ, m DECIMAL(38, 10), n DECIMAL(4, 1)[]);
                INSERT INTO outbox.t VALUES
                    (9223372036854775807, true, -32768, 7, 0.1::REAL, 1e300, 'ü "q"', '\\x00\\xFF'::BLOB, uuid(), '0001-01-01', '23:59:59.999999',
                        '1969-12-31 23:59:59.000001', '2031-05-06 07:08:09.123456Z', -1234567890123456789012345678.0123456789, [1.5, NULL]);
                INSERT INTO outbox.t (id, d, e, i, k, l) VALUES (1, 'NaN', '-Infinity', '9999-12-31', '-infinity', 'infinity');
                CREATE SINK typed FROM outbox.t""" + into("typed") + " WITH (schemas = true)");
        readUntil("typed", "9223372036854775807");
        house.sql("ALTER TABLE outbox.t ADD added TEXT; INSERT INTO outbox.t (id, added) VALUES (2, 'the end')");
        readUntil("typed", "the end");
        house.sql("CREATE SOURCE back FROM KAFKA 'kafka://" + broker.address()
                + "/typed' WITH (format = 'debezium-json'); SYNC back");
        Reply back = house.sql("FROM back.typed ORDER BY id");
        Reply sent = house.sql("FROM outbox.t ORDER BY id");
        assertThat(back.rows()).hasSize(3).isEqualTo(sent.rows());
        assertThat(back.json().get("columns")).isEqualTo(sent.json().get("columns"));

        Map.of(
                        "typed FROM outbox.t" + into("x"),
                        "already a sink",
                        "x FROM outbox.t" + into("x") + " WITH (schema = true)",
                        "no option schema",
                        "x FROM outbox.t" + into("x") + " WITH (format = 'avro')",
                        "option format",
                        "x FROM outbox.t INTO KAFKA 'nowhere'",
                        "not the URL",
                        "x FROM outbox.t INTO KAFKA 'kafka://plain:wrong@127.0.0.1:" + broker.securePort()
                                + "/x?ssl.truststore.location=" + broker.certificate() + "'",
                        "did not accept the login")
                .forEach((rest, words) -> assertThat(house.refusal("CREATE SINK " + rest))
                        .as(rest)
                        .hasMessageContaining(words));
    }

    @Test
    void aNewWriterEndsTheOpenTransactionAndFindsTheLastBookmark() {
        KafkaUrl url = KafkaUrl.parse("kafka://" + broker.address() + "/fenced", Egress.OPEN);
        broker.createTopic("fenced", 1);
        try (TopicWriter old = new TopicWriter(url, "writer")) {
            old.send(null, "kept".getBytes(UTF_8));
            old.commit("one");

            old.send(null, "lost".getBytes(UTF_8));
            Await.until("the broker has it, after the first message and its marker", () -> endOf("fenced") == 3);
            try (TopicWriter next = new TopicWriter(url, "writer")) {
                assertThat(next.bookmark()).isEqualTo("one");
                assertThatThrownBy(() -> old.commit("two")).hasMessageContaining("another writer");
                next.send(null, "last".getBytes(UTF_8));
                next.commit("three");
            }
        }
        assertThat(readUntil("fenced", "last"))
                .extracting(ConsumerRecord::value)
                .containsExactly("kept", "last");
    }

    private static long endOf(String topic) {
        TopicPartition first = new TopicPartition(topic, 0);
        return KafkaBroker.await(broker.admin()
                        .listOffsets(Map.of(first, OffsetSpec.latest()))
                        .partitionResult(first))
                .offset();
    }

    @Test
    void aCrashNeitherLosesNorRepeatsAChangeOrAFiring() {
        WebhookReceiver receiver = Shared.webhooks();
        receiver.status = 503;
        house.sql("CREATE SCHEMA outbox; USE outbox; CREATE STREAM s (n BIGINT); INSERT INTO s VALUES (-5);"
                + "CREATE SINK numbers FROM s" + into("numbers") + " WITH (start = 'latest');"
                + "CREATE SINK lost FROM s" + into("lost") + ";"
                + "CREATE REFLEX tenths ON s WHEN n % 10 = 0 THEN INSERT INTO fired;"
                + "CREATE REFLEX once ON s WHEN true THEN INSERT INTO first SUPPRESS FOR '1h';"
                + "CREATE REFLEX hook ON s WHEN n IN (0, -1) THEN WEBHOOK 'http://" + receiver.address() + "/secret'");
        AtomicLong written = new AtomicLong();
        CompletableFuture<Void> load = CompletableFuture.runAsync(() -> {
            while (house.isRunning()) {
                house.sql("INSERT INTO outbox.s SELECT range + " + written.getAndAdd(200) + " FROM range(200)");
            }
        });
        awaitError("hook", "answered 503");
        readUntil("lost", "\"n\":600}");
        readUntil("numbers", "\"n\":1000}");
        Await.until(
                "rows have been written",
                () -> house.sql("SELECT least(1, count(*)) FROM outbox.fired").number()
                                + house.sql("SELECT count(*) FROM outbox.first").number()
                        == 2);
        house.kill();
        load.exceptionally(away -> null).join();
        KafkaBroker.await(broker.admin().deleteTopics(List.of("lost")).all());
        receiver.status = 200;
        house.restart();
        house.sql("INSERT INTO outbox.s VALUES (-1), (-10)");

        List<String> stored = house.sql("SELECT n FROM outbox.s WHERE n <> -5 ORDER BY _entry")
                .column("n");
        assertThat(readUntil("numbers", "\"n\":-10}").stream()
                        .map(message -> parse(message.value()).at("/after/n").asText())
                        .toList())
                .isEqualTo(stored);
        Await.until(
                "the last firing is written",
                () -> house.sql("SELECT count(*) FROM outbox.fired WHERE n = -10")
                                .number()
                        > 0);
        assertThat(house.sql("SELECT n FROM outbox.fired ORDER BY n").rows())
                .isEqualTo(house.sql("SELECT n FROM outbox.s WHERE n % 10 = 0 ORDER BY n")
                        .rows());
        Await.untilAsserted(
                "the suppression has outlasted the crash",
                () -> assertThat(parse(house.sql(
                                                "SELECT coalesce(counts, '{}') FROM sys.jobs WHERE object_name = 'once'")
                                        .value())
                                .path("suppressed")
                                .asInt())
                        .isEqualTo(stored.size() - 1));
        Await.until(
                "both calls are taken",
                () -> receiver.calls.stream()
                                .filter(call -> call.status() == 200)
                                .count()
                        == 2);
        assertThat(receiver.calls.stream()
                        .map(call -> call.key() + " " + parse(call.body()).get("row"))
                        .distinct())
                .satisfiesExactly(
                        first -> assertThat(first).endsWith("-1 {\"n\":0}"),
                        second -> assertThat(second).endsWith("-2 {\"n\":-1}"));
        assertThat(house.sql("SELECT n FROM outbox.first").column("n")).containsExactly("0");
        awaitError("lost", "no longer knows how far");
        assertThat(house.logs()).doesNotContain("/secret");
    }
}
