package io.streamhouse.e2e;

import static io.streamhouse.e2e.KafkaBroker.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Ports;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Kafka sources against a real broker. JSON is written with single quotes here. */
class KafkaIT {
    private static final String ROW_SCHEMA = "{'field':'id','type':'int32'},"
            + "{'field':'price','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'10'}},"
            + "{'field':'at','type':'int64','name':'io.debezium.time.MicroTimestamp'},{'field':'body','type':'string'}";

    private static KafkaBroker broker = Shared.kafka();

    private final Streamhouse house = Shared.streamhouse();

    @AfterEach
    void dropSource() {
        Shared.streamhouse().sql("DROP SOURCE IF EXISTS events");
    }

    private Reply create(String topic, String options) {
        return house.sql("CREATE SOURCE events FROM KAFKA 'kafka://" + broker.address() + "/" + topic + "' WITH ("
                + options + ")");
    }

    private static ProducerRecord<String, String> message(String topic, int partition, String key, String value) {
        return new ProducerRecord<>(
                topic,
                partition,
                key == null ? null : key.replace('\'', '"'),
                value == null ? null : value.replace('\'', '"'));
    }

    /** Takes keys and values in turn. */
    private static void send(String topic, int partition, String... parts) {
        try (KafkaProducer<String, String> producer = broker.producer(Map.of("compression.type", "zstd"))) {
            List<Future<?>> sent = new ArrayList<>();
            for (int at = 0; at < parts.length; at += 2) {
                sent.add(producer.send(message(topic, partition, parts[at], parts[at + 1])));
            }
            sent.forEach(KafkaBroker::await);
        }
    }

    private String synced(String query) {
        house.sql("SYNC events");
        return house.sql(query).rows().toString();
    }

    private String inLake(String query) {
        house.sql("SYNC events TO WARM");
        return house.sql(query, Map.of("tier", "warm")).rows().toString();
    }

    private void awaitError(String words) {
        Await.untilAsserted(
                "the source fails",
                () -> assertThat(house.sql("SELECT error FROM sys.sources WHERE name = 'events'")
                                .value())
                        .contains(words));
    }

    private static String change(String op, String moreSchema, String after) {
        return "{'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[" + ROW_SCHEMA
                + moreSchema + "]}]},'payload':{'op':'" + op + "','after':" + after + "}}";
    }

    @Test
    void debeziumChangesArriveWithTheirTypesThroughEveryTier() {
        String topic = "db.public.orders";
        String query = "SELECT id, price, \"at\", body FROM events.orders ORDER BY id";
        broker.createTopic(topic, 1);
        send(
                topic,
                0,
                "{'id':1}",
                change("r", "", "{'id':1,'price':'BNI=','at':-1,'body':'large'}"),
                "{'id':2}",
                change("c", "", "{'id':2,'price':null,'at':null,'body':'other'}"));
        assertThat(create(topic, "format = 'debezium-json'").column("table_name"))
                .containsExactly("dead_letters", "orders");
        assertThat(inLake(query)).isEqualTo("[[1, 12.34, 1969-12-31T23:59:59.999999, large], [2, null, null, other]]");

        send(
                topic,
                0,
                "{'id':1}",
                change(
                        "u",
                        ",{'field':'n','type':'int32'}",
                        "{'id':1,'price':'/w==','at':null,'body':'__debezium_unavailable_value','n':7}"),
                "{'id':2}",
                "{'op':'d','before':{'id':2}}",
                "{'id':2}",
                null,
                "{'id':3}",
                "{'op':'c','after':",
                "{'id':4}",
                change("c", ",{'field':'n','type':'int64'}", "{'id':4,'n':5000000000}"));
        String wider = "SELECT id, price, body, n FROM events.orders ORDER BY id";
        assertThat(synced(wider))
                .isEqualTo("[[1, -0.01, large, 7], [4, null, null, 5000000000]]")
                .isEqualTo(inLake(wider));
        assertThat(synced("SELECT _kafka_partition, _kafka_offset, left(reason, 8), payload FROM events.dead_letters"))
                .isEqualTo("[[0, 5, not JSON, {\"op\":\"c\",\"after\":]]");

        send(topic, 0, null, "{'op':'t'}", "{'id':9}", "{'op':'c','after':{'id':9,'fresh':true}}");
        String last = "SELECT id, fresh FROM events.orders";
        assertThat(synced(last)).isEqualTo("[[9, true]]").isEqualTo(inLake(last));
        assertThat(house.sql("RESYNC TABLE events.orders").column("state")).containsExactly("live");
        assertThat(synced(last)).isEqualTo("[[9, true]]").isEqualTo(inLake(last));
        assertThat(synced("SELECT count(*) FROM events.dead_letters")).isEqualTo("[[1]]");
        house.sql("RESYNC TABLE events.dead_letters");
        assertThat(synced("SELECT count(*) FROM events.dead_letters") + synced(last))
                .isEqualTo("[[0]][[9, true]]");
    }

    @Test
    void plainJsonIsAppendedOnceCommittedAlsoFromNewPartitions() {
        String query = "SELECT _kafka_partition, page FROM events.web_clicks ORDER BY page";
        // Each sink that another class has run leaves one.
        List<String> earlierGroups = groups();
        broker.createTopic("web-clicks", 1);
        send("web-clicks", 0, null, "{'page':'too early'}");
        create("web-clicks", "format = 'json', start = 'latest', columns = 'seen TIMESTAMPTZ MILLIS', lake = 'paimon'");
        assertThat(synced("SELECT count(*) FROM events.web_clicks")).isEqualTo("[[0]]");
        try (KafkaProducer<String, String> producer =
                broker.producer(Map.of("transactional.id", "clicks", "compression.type", "lz4"))) {
            producer.initTransactions();
            producer.beginTransaction();
            await(producer.send(message("web-clicks", 0, null, "{'page':'aborted'}")));
            producer.abortTransaction();
            producer.beginTransaction();
            await(producer.send(message("web-clicks", 0, null, "{'page':'a','seen':1500}")));
            assertThat(synced("SELECT count(*) FROM events.web_clicks")).isEqualTo("[[0]]");
            producer.commitTransaction();
        }
        // A commit returns before its marker is in the partition.
        Await.untilAsserted(
                "the commit arrives", () -> assertThat(synced(query)).isEqualTo("[[0, a]]"));

        house.sql("ALTER SOURCE events PAUSE");
        await(broker.admin()
                .createPartitions(Map.of("web-clicks", NewPartitions.increaseTo(2)))
                .all());
        send("web-clicks", 1, null, "{'page':'b','tags':{'x':[1.50]}}", null, "{'page':'c','seen':'soon'}");
        assertThat(house.sql(query).rows()).hasSize(1);
        house.sql("ALTER SOURCE events RESUME");
        assertThat(synced(query)).isEqualTo("[[0, a], [1, b]]").isEqualTo(inLake(query));
        assertThat(synced("SELECT max(seen), max(tags) FROM events.web_clicks"))
                .isEqualTo("[[1970-01-01T00:00:01.5Z, {\"x\":[1.50]}]]");
        assertThat(synced("SELECT reason FROM events.dead_letters"))
                .contains("\"soon\" does not fit the TIMESTAMPTZ column seen");
        assertThat(synced("SELECT message FROM sys.notices WHERE schema_name = 'events'"))
                .contains("has 1 row", "exact text");

        String asOf = house.sql(query).json().path("as_of").asText();
        Await.until(
                "an idle topic stays fresh",
                () -> house.sql(query).json().path("as_of").asText().compareTo(asOf) > 0);
        house.sql("RESYNC TABLE events.web_clicks");
        assertThat(synced(query)).isEqualTo("[[0, a], [1, b]]");
        house.sql("DROP SOURCE events");
        assertThat(house.sql("SELECT * FROM sys.tables WHERE schema_name = 'events'")
                        .rows())
                .isEmpty();
        assertThat(groups()).isSubsetOf(earlierGroups);
    }

    private static List<String> groups() {
        return await(broker.admin().listGroups().all()).stream()
                .map(GroupListing::groupId)
                .toList();
    }

    @Test
    void lostMessagesStopTheSourceUntilTheUserChooses() {
        String query = "SELECT id FROM events.stock ORDER BY id";
        broker.createTopic("stock", 1);
        create("stock", "format = 'json', key = 'id'");
        send("stock", 0, "1", "{'id':1}", "7", "{'id':7}", "7", null);
        assertThat(synced(query)).isEqualTo("[[1]]");

        house.sql("ALTER SOURCE events PAUSE");
        send("stock", 0, "2", "{'id':2}", "3", "{'id':3}");
        await(broker.admin()
                .deleteRecords(Map.of(new TopicPartition("stock", 0), RecordsToDelete.beforeOffset(4)))
                .all());
        house.sql("ALTER SOURCE events RESUME");
        awaitError("offsets 3 to 3 of partition 0 were deleted");
        assertThat(house.sql(query).rows()).hasToString("[[1]]");
        house.sql("ALTER SOURCE events SET (on_gap = 'continue')");
        assertThat(synced(query)).isEqualTo("[[1], [3]]");
        assertThat(synced("SELECT _kafka_offset, reason FROM events.dead_letters"))
                .contains("[3, offsets 3 to 3");

        house.sql("ALTER SOURCE events SET (on_gap = 'stop')");
        house.sql("SYNC events");
        await(broker.admin().deleteTopics(List.of("stock")).all());
        broker.createTopic("stock", 1);
        // More than before, so that the old offsets are in range.
        send("stock", 0, Collections.nCopies(16, "{'id':8}").toArray(String[]::new));
        awaitError("deleted and created again");
        assertThat(house.sql(query).rows()).hasToString("[[1], [3]]");
        house.sql("RESYNC TABLE events.stock");
        assertThat(synced(query)).isEqualTo("[[8]]");
        assertThat(house.refusal("VERIFY events").getMessage()).contains("no tables to compare with");
        assertThat(house.refusal("ALTER SOURCE events SET (key = 'other')").getMessage())
                .contains("fixed");
        assertThat(house.refusal("ALTER SOURCE events SET (lake = 'paimon')").getMessage())
                .contains("fixed");
        assertThat(house.refusal("ALTER TABLE events.stock SET (partition_by = 'id')")
                        .getMessage())
                .contains("fixed");
        house.sql("ALTER SOURCE events SET (warm = '2s', columns = 'note VARCHAR')");
        assertThat(synced("SELECT id, note FROM events.stock")).isEqualTo("[[8, null]]");
    }

    @Test
    void aBacklogEndsWithEachKeysLastValueThoughKeysChangePartitionAndAFieldComesLate() {
        int count = 60_000;
        broker.createTopic("backlog", 3);
        try (KafkaProducer<String, String> producer = broker.producer(Map.of("compression.type", "snappy"))) {
            for (int n = 0; n < count; n++) {
                String value = "{\"id\":" + n % 1_000 + ",\"n\":" + n + (n < count - 10 ? "}" : ",\"late\":true}");
                producer.send(new ProducerRecord<>("backlog", n % 3, 1_600_000_000_000L + n, null, value));
            }
        }
        create("backlog", "format = 'json', key = 'id'");
        String query = "SELECT count(*), min(n), count(late) FROM events.backlog";
        assertThat(synced(query)).isEqualTo("[[1000, 59000, 10]]").isEqualTo(inLake(query));
    }

    @Test
    void eachMessageArrivesOnceThoughBothSidesAreKilled() {
        broker.createTopic("beats", 3);
        create("beats", "format = 'json', columns = 'n BIGINT'");
        AtomicBoolean going = new AtomicBoolean(true);
        CompletableFuture<Long> sending = CompletableFuture.supplyAsync(() -> {
            long count = 0;
            List<Future<?>> sent = new ArrayList<>();
            try (KafkaProducer<String, String> producer =
                    broker.producer(Map.of("delivery.timeout.ms", 600_000, "max.block.ms", 600_000))) {
                for (; going.get() || count % 100 != 0; count++) {
                    String value =
                            count % 100 == 99 ? "bad " + count : "{'n':" + count + ",'f" + count / 2_000 % 50 + "':1}";
                    sent.add(producer.send(message("beats", (int) (count % 3), null, value)));
                    Await.pause(Duration.ofMillis(count % 2));
                }
            }
            sent.forEach(KafkaBroker::await);
            return count;
        });
        try {
            awaitMoreBeats();
            house.restart();
            awaitMoreBeats();
            broker.kill();
            broker.start();
            awaitMoreBeats();
        } finally {
            going.set(false);
        }
        long count = sending.join();
        long good = count / 100 * 99;
        String query =
                "SELECT count(*), count(DISTINCT n), (SELECT count(*) FROM events.dead_letters) FROM events.beats";
        assertThat(synced(query))
                .isEqualTo(List.of(List.of(good, good, count / 100)).toString())
                .isEqualTo(inLake(query));
    }

    private void awaitMoreBeats() {
        long[] first = {-1};
        Await.until("messages flow", () -> {
            long now = house.sql("SELECT count(*) FROM events.beats").number();
            first[0] = first[0] < 0 ? now : first[0];
            return now > first[0] + 2_000;
        });
    }

    @Test
    void aCheckSaysWhetherTheTopicCanBeRead() {
        String check =
                "CHECK SOURCE events FROM KAFKA 'kafka://" + broker.address() + "/checked' WITH (format = 'json')";
        assertThat(house.sql(check).column("state")).containsOnlyOnce("failed").endsWith("failed");
        broker.createTopic("checked", 1);
        Await.untilAsserted(
                "every check passes",
                () -> assertThat(house.sql(check).column("state")).containsOnly("passed"));
    }

    private void assertRefused(String url, String options, String code, String words) {
        Refusal refusal = house.refusal("CREATE SOURCE events FROM KAFKA '" + url + "' WITH (" + options + ")");
        assertThat(refusal.getMessage() + " " + refusal.hint())
                .startsWith(code)
                .contains(words)
                .doesNotContain("\n", "hunter2", "Exception");
    }

    @Test
    void tlsAndSaslPassThroughAndEachFaultIsNamedWithoutASecret() {
        broker.createTopic("secure", 1);
        send("secure", 0, "k", "{'n':10}", "k", "{'n':10.5}");
        await(broker.admin()
                .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                        KafkaBroker.USER,
                        new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096),
                        KafkaBroker.PASSWORD)))
                .all());
        String json = "format = 'json'";
        String place = "127.0.0.1:" + broker.securePort() + "/secure";
        String login = "kafka://" + KafkaBroker.USER + ":" + URLEncoder.encode(KafkaBroker.PASSWORD, UTF_8) + "@";
        String scram = "?sasl.mechanism=SCRAM-SHA-512";
        String trust = "&ssl.truststore.location=" + broker.certificate();

        assertRefused(login + "127.0.0.1:" + Ports.freeRange(1) + "/secure", json, "SOURCE_UNREACHABLE", "refused");
        assertRefused("kafka://" + broker.address() + "/missing", json, "SOURCE_UNREACHABLE", "no topic missing");
        assertRefused("kafka://" + place, json, "SOURCE_UNREACHABLE", "expects TLS");
        assertRefused(login + place + scram, json, "SOURCE_UNREACHABLE", "ssl.truststore.location");
        assertRefused(login + place + scram + trust + "x", json, "SOURCE_MISCONFIGURED", "broker.pemx");
        assertRefused(
                "kafka://reader:hunter2@" + place + scram + trust, json, "SOURCE_AUTHENTICATION_FAILED", "password");
        assertRefused(login + place + "?sasl.jaas.config=hunter2", json, "INVALID_REQUEST", "sasl.jaas.config");
        assertRefused(
                login + place, json + ", \"ssl.key.password\" = 'hunter2'", "INVALID_OPTION", "belongs in the URL");
        assertRefused(login + place, "format = 'avro'", "INVALID_OPTION", "debezium-json");

        house.sql("CREATE SOURCE events FROM KAFKA '" + login + place + scram + trust + "' WITH (" + json
                + ", key = '_kafka_key')");
        assertThat(synced("SELECT _kafka_key, n FROM events.secure")).isEqualTo("[[k, 10.5]]");
        for (String url : List.of(
                "kafka://plain:hunter2plain@" + place + "?" + trust.substring(1), broker.certifiedUrl("secure"))) {
            house.sql("ALTER SOURCE events SET (url = '" + url + "')");
            send("secure", 0, "k", "{'n':" + url.length() + "}");
            assertThat(synced("SELECT n::INTEGER FROM events.secure")).isEqualTo("[[" + url.length() + "]]");
        }
        assertThat(house.logs()
                        + house.console()
                        + house.sql("SELECT * FROM sys.sources").rows())
                .doesNotContain("hunter2");
    }
}
