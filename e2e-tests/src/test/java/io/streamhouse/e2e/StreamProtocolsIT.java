package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One stream through Redis, HTTP and SQL, and what Redis itself has no answer for. */
class StreamProtocolsIT {
    private final Streamhouse house = Shared.streamhouse();
    private final RedisClient client = RedisClient.of(house);

    @BeforeEach
    void createSchema() {
        house.sql("CREATE SCHEMA mail");
    }

    @AfterEach
    void dropSchemas() {
        client.close();
        house.sql("DROP SCHEMA mail CASCADE; DROP SCHEMA IF EXISTS redis CASCADE");
    }

    private String call(String command) {
        return client.call(command).toString();
    }

    private String post(String stream, String body) {
        HttpResponse<String> response =
                house.send(house.authorized("/v1/streams/" + stream).POST(HttpRequest.BodyPublishers.ofString(body)));
        return response.statusCode() + " " + response.body();
    }

    /** The reply to PING is sent just before the read is first tried. */
    private RedisClient blocked(String read) {
        RedisClient reader = RedisClient.of(house).send("PING").send(read);
        assertThat(reader.read()).hasToString("+PONG");
        return reader;
    }

    @Test
    void everyWayInKeepsTheSchemaAndTheWindow() {
        house.sql("CREATE STREAM mail.sent (n BIGINT NOT NULL, cost DECIMAL(20, 2), tags INT[], box TEXT DEFAULT 'in',"
                + " token UUID DEFAULT uuid()) WITH (dedup_key = 'n'); CREATE TABLE mail.plain (n INT)");
        assertThat(call("XADD mail.sent 5-1 n 1 cost 1.5 tags [1,2]")).isEqualTo("5-1");
        assertThat(call("XADD mail.sent * N 1")).isEqualTo("5-1");
        assertThat(post(
                        "mail.sent",
                        "[{\"n\": 1}, {\"n\": 9007199254740993, \"cost\": 123456789012345678.91, \"box\": null}]"))
                .matches("200 \\{\"ids\":\\[\"5-1\",\"\\d+-0\"],\"appended\":1,\"duplicates\":1}");
        assertThat(post("mail.sent", "{\"n\": 3}\n{\"n\": 4}\n")).contains("\"appended\":2");

        assertThat(call("XADD mail.sent * n x"))
                .startsWith("-ERR INVALID_VALUE")
                .contains("column n");
        assertThat(call("XADD mail.sent * n 5 colour red")).contains("no column colour");
        assertThat(call("XADD mail.sent * cost 1")).startsWith("-ERR").contains("column n");
        assertThat(call("XADD mail.plain * n 1")).startsWith("-WRONGTYPE");
        assertThat(call("DEL mail.plain")).startsWith("-WRONGTYPE");
        assertThat(call("XDEL mail.sent 5-1")).contains("append-only");
        assertThat(post("mail.sent", "[{\"n\": 6}, {\"n\": 7, \"cost\": 0.001}]"))
                .startsWith("400")
                .contains("row 2", "column cost");
        assertThat(post("mail.sent", "{\"n\": 6} {\"n\": ")).startsWith("400").contains("entry 2");
        assertThat(post("mail.sent", "[{\"n\": 6}")).startsWith("400");
        assertThat(post("mail.sent", "[{\"n\": 6}, [7]]")).startsWith("400").contains("Entry 2");
        assertThat(post("mail.sent", "")).startsWith("400");
        assertThat(post("mail.plain", "{\"n\": 6}")).startsWith("400").contains("not a stream");
        assertThat(post("mail.none", "{\"n\": 6}")).startsWith("404");

        assertThat(call("XRANGE mail.sent - 5")).startsWith("[[5-1, [n, 1, cost, 1.50, tags, [1,2], box, in, token, ");
        assertThat(house.sql("SELECT concat_ws(' ', n, cost, box) AS line FROM mail.sent ORDER BY _entry")
                        .column("line"))
                .containsExactly("1 1.50 in", "9007199254740993 123456789012345678.91", "3 in", "4 in");
        assertThat(house.sql("SELECT count(DISTINCT token) FROM mail.sent").number())
                .isEqualTo(4);
    }

    @Test
    void blockedReadersWakeHoweverTheStreamChanges() {
        try (RedisClient early = blocked("XREAD BLOCK 0 STREAMS mail.box other 0 0")) {
            assertThat(call("XADD mail.box 1-1 by redis")).isEqualTo("1-1");
            assertThat(early.read()).hasToString("[[mail.box, [[1-1, [by, redis]]]]]");
        }
        call("XGROUP CREATE mail.box g $");
        String read = "XREADGROUP GROUP g c BLOCK 0 STREAMS mail.box >";
        try (RedisClient reader = blocked(read)) {
            house.sql("INSERT INTO mail.box VALUES ('{\"by\": \"sql\"}')");
            assertThat(RedisClient.part(reader.read(), 0, 1, 0, 1)).hasToString("[by, sql]");
        }
        try (RedisClient reader = blocked(read)) {
            post("mail.box", "{\"by\": {\"http\": 1.10}}");
            assertThat(RedisClient.part(reader.read(), 0, 1, 0, 1)).hasToString("[by, {\"http\": 1.10}]");
        }
        try (RedisClient reader = blocked(read.replace("BLOCK", "COUNT 1 BLOCK"))) {
            call("XGROUP SETID mail.box g 0");
            assertThat(reader.read()).hasToString("[[mail.box, [[1-1, [by, redis]]]]]");
        }
        call("XGROUP SETID mail.box g $");
        try (RedisClient reader = blocked(read)) {
            call("XGROUP DESTROY mail.box g");
            assertThat(reader.read().toString()).startsWith("-NOGROUP");
        }
        call("XGROUP CREATE mail.box g $");
        try (RedisClient reader = blocked(read)) {
            house.sql("DROP STREAM mail.box");
            assertThat(reader.read().toString()).matches("-(UNBLOCKED|NOGROUP) .*");
        }
    }

    @Test
    void manyClientsShareAStreamThatIsReplayedFromAnyPoint() {
        call("XGROUP CREATE jobs:all g 0 MKSTREAM");
        ExecutorService threads = Executors.newCachedThreadPool();
        List<String> delivered = IntStream.range(0, 6)
                .mapToObj(worker -> CompletableFuture.supplyAsync(() -> work(worker), threads))
                .toList()
                .stream()
                .flatMap(ids -> ids.join().stream())
                .toList();
        threads.shutdown();
        house.sql("SYNC redis TO WARM");
        List<String> ids = house.sql("SELECT _id FROM redis.\"jobs:all$warm\" ORDER BY _entry")
                .column("_id");
        assertThat(new HashSet<>(delivered)).hasSize(6000).isEqualTo(new HashSet<>(ids));
        assertThat(RedisClient.part(client.call("XPENDING jobs:all g"), 0)).isEqualTo(6000L);
        for (int from : List.of(0, 1, 777, 3000, 5998)) {
            List<?> entries = (List<?>) RedisClient.part(client.call("XREAD STREAMS jobs:all " + ids.get(from)), 0, 1);
            assertThat(entries.stream().map(entry -> RedisClient.part(entry, 0)).toList())
                    .isEqualTo(ids.subList(from + 1, ids.size()));
        }
    }

    private List<String> work(int worker) {
        List<String> ids = new ArrayList<>();
        try (RedisClient own = RedisClient.of(house)) {
            for (int round = 0; round < 10; round++) {
                IntStream.range(0, 100).forEach(n -> own.send("XADD jobs:all * n " + n));
                IntStream.range(0, 100).forEach(n -> own.read());
                Object reply = own.call("XREADGROUP GROUP g c" + worker + " COUNT 100 STREAMS jobs:all >");
                ((List<?>) RedisClient.part(reply, 0, 1))
                        .forEach(entry -> ids.add((String) RedisClient.part(entry, 0)));
            }
        }
        return ids;
    }

    @Test
    void whatIsPastALimitIsRefusedAndHarmsNothing() {
        try (RedisClient stranger = new RedisClient(RedisClient.port(house))) {
            for (String command :
                    List.of("PING", "XADD mail.s * a b", "MULTI", "HELLO 3", "ECHO " + "x".repeat(20_000))) {
                assertThat(stranger.call(command).toString()).startsWith("-NOAUTH");
            }
            assertThat(stranger.call("AUTH somebody " + house.token()).toString())
                    .startsWith("-WRONGPASS");
            stranger.sendRaw("AUTH admin " + house.token() + "\r\n\r\n").send("ECHO " + "x".repeat(20_000));
            assertThat(stranger.read()).hasToString("+OK");
            assertThat(stranger.read().toString()).hasSize(20_000);
            assertThat(stranger.sendRaw("*1\r\n*1\r\n").read().toString()).startsWith("-ERR Protocol error");
            assertThatThrownBy(stranger::read).isInstanceOf(UncheckedIOException.class);
        }
        assertThat(call("XADD mail.s * a " + "x".repeat(33 << 20))).contains("at most 32 MiB");
        assertThat(call("XADD mail.s * a " + "x".repeat(16 << 20))).contains("15 MiB");
        assertThat(call("XGROUP CREATE mail.s " + "g".repeat(257) + " 0")).contains("256 bytes");
        IntStream.rangeClosed(1, 4).forEach(n -> call("XADD mail.s " + n + " a " + "x".repeat(11 << 20)));
        assertThat(call("XRANGE mail.s - +")).contains("with COUNT");
        call("XGROUP CREATE mail.s g 0");
        assertThat(((List<?>) RedisClient.part(client.call("XREADGROUP GROUP g c STREAMS mail.s >"), 0, 1)).size())
                .isEqualTo(3);
        assertThat(call("XPENDING mail.s g")).startsWith("[3, 1-0, 3-0");

        List.of("MULTI", "XLEN mail.s", "XADD elsewhere * a b").forEach(this::call);
        assertThat(call("EXEC")).startsWith("[4, -CROSSSLOT");
        List.of("MULTI", "XTRIM mail.s MAXLEN 0", "DEL mail.s").forEach(this::call);
        assertThat(call("EXEC")).startsWith("-EXECABORT");
        assertThat(call("XLEN mail.s")).isEqualTo("4");
    }
}
