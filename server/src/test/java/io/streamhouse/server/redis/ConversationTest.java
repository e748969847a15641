package io.streamhouse.server.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.access.Office;
import io.streamhouse.server.tables.Streams;
import io.streamhouse.server.tables.Workbench;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Requests in and bytes out, on the real catalog and a hot tier in memory. */
final class ConversationTest {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final StringBuilder answered = new StringBuilder();
    private Workbench bench;
    private Conversation conversation;

    @BeforeEach
    void start(@TempDir Path directory) {
        bench = new Workbench(directory);
        connect();
    }

    @AfterEach
    void stop() throws Exception {
        threads.shutdownNow();
        bench.close();
    }

    private void connect() {
        connect(bench.streams(), token -> Optional.of(new Principal("admin", "default")), "token");
    }

    private void connect(Streams streams, Function<String, Optional<Principal>> tokens, String token) {
        conversation = new Conversation(
                streams,
                new Keys(streams),
                new Waits(streams.catalog().store(), threads),
                new Login(1, tokens, principal -> {}),
                bytes -> answered.append(bytes.toString(ISO_8859_1)));
        ask("AUTH " + token);
    }

    /** The replies' values, without their lengths. */
    private String ask(String... commands) {
        answered.setLength(0);
        conversation.answer(Stream.of(commands)
                .map(command -> Stream.of(command.split(" "))
                        .map(word -> word.getBytes(ISO_8859_1))
                        .toList())
                .map(words -> new Request(new Arguments(words), 0, null, false))
                .toList());
        return answered.toString()
                .replaceAll("[*$]\\d+\r\n", "")
                .replace("\r\n", " ")
                .strip();
    }

    @Test
    void aCommitThatFailsLeavesNothingOfItsCommands() {
        ask("XADD s 1 a b", "XADD s 2 a b", "XGROUP CREATE s g 0", "XREADGROUP GROUP g c COUNT 1 STREAMS s >");
        String before = ask("XINFO STREAM s FULL");
        AtomicInteger writes = new AtomicInteger();
        bench.beforeEachWrite(() -> {
            if (writes.incrementAndGet() == 2) {
                throw new StreamhouseException(ErrorCode.UNAVAILABLE, "The disk is full", "Make room.");
            }
        });
        assertThat(ask(
                        "MULTI",
                        "XACK s g 1",
                        "XADD s 3 a b",
                        "XREADGROUP GROUP g d STREAMS s >",
                        "XADD s 4 a b",
                        "EXEC"))
                .endsWith("+QUEUED" + " -ERR UNAVAILABLE: The disk is full. Make room.".repeat(4));
        assertThat(ask("XINFO STREAM s FULL")).isEqualTo(before);
        assertThat(ask("XADD s 3 c d", "XREADGROUP GROUP g d STREAMS s >")).isEqualTo("3-0 s 2-0 a b 3-0 c d");
        assertThat(bench.run("SELECT _id FROM redis.s ORDER BY _entry")).isEqualTo("1-0; 2-0; 3-0");
    }

    @Test
    void aPipelineTakesOneCut() {
        ask("XADD app.s 1 a b");
        long schema = bench.catalog
                .store()
                .image()
                .source("default", "app")
                .orElseThrow()
                .id();
        long before = bench.catalog.store().image().cut(schema).cut().sequence();
        ask(Collections.nCopies(500, "XADD app.s * a b").toArray(String[]::new));
        assertThat(ask("XLEN app.s", "XRANGE app.s 1 1", "XREAD STREAMS app.s $"))
                .isEqualTo(":501 1-0 a b *-1");
        assertThat(bench.catalog.store().image().cut(schema).cut().sequence()).isEqualTo(before + 1);
    }

    @Test
    void eachKeyHasAStreamOfItsOwnForGood() {
        bench.run("CREATE STREAM app.made");
        List<String> keys = List.of(
                "app.made",
                "app.MADE",
                "App.made",
                "app.new",
                "jobs",
                "JOBS",
                "redis.jobs",
                "jobs$warm",
                "later.on",
                "app.",
                "\u00ff",
                "\u00fe",
                "\u00c3\u00a9",
                "k".repeat(300),
                "k".repeat(301));
        keys.forEach(key -> assertThat(ask("XADD " + key + " 1 key " + key)).isEqualTo("1-0"));
        bench.run("CREATE SCHEMA later; ALTER STREAM app.new RENAME TO newer");
        bench.restart();
        connect();
        keys.forEach(key -> assertThat(ask("XRANGE " + key + " - +")).isEqualTo("1-0 key " + key));
        assertThat(ask("DBSIZE")).isEqualTo(":" + keys.size());
        assertThat(bench.run("SELECT fields ->> 'key' FROM (FROM app.made UNION FROM app.newer UNION FROM redis.jobs"
                        + " UNION FROM redis.\"later.on\" UNION FROM redis.\"\u00e9\") ORDER BY 1"))
                .isEqualTo("app.made; app.new; jobs; later.on; \u00e9");
    }

    @Test
    void groupsOutlastAnAlterationAndARestart() {
        bench.run("CREATE STREAM app.s (n INT)");
        ask("XADD app.s 1 n 1", "XADD app.s 2 n 2", "XGROUP CREATE app.s g 0", "XREADGROUP GROUP g c STREAMS app.s >");
        bench.run("ALTER STREAM app.s ADD m INT DEFAULT 5; ALTER STREAM app.s SET (max_length = 1)");
        bench.run("ALTER STREAM app.s ALTER n SET NOT NULL");
        assertThat(ask("XREADGROUP GROUP g c STREAMS app.s 0")).isEqualTo("app.s 1-0 *-1 2-0 n 2 m 5");
        bench.restart();
        connect();
        assertThat(ask("XAUTOCLAIM app.s g d 0 0", "XPENDING app.s g")).isEqualTo("0-0 2-0 n 2 m 5 1-0 :1 2-0 2-0 d 1");
        assertThat(ask("DEL app.s", "XGROUP CREATE app.s g 0 MKSTREAM", "XPENDING app.s g"))
                .isEqualTo(":1 +OK :0 $-1 $-1 *-1");
    }

    @Test
    void privilegesHold(@TempDir Path directory) throws Exception {
        try (Office office = new Office(directory)) {
            office.admin(
                    "CREATE STREAM box (n INT); CREATE STREAM hidden; CREATE TABLE plain (n INT); INSERT INTO box VALUES (1)");
            connect(
                    office.streams,
                    office.catalog.accounts()::principal,
                    office.admin("CREATE USER bo").substring("bo, ".length()));
            assertThat(ask("KEYS *", "XLEN app.box", "EXISTS app.box", "XLEN app.plain", "DEL app.box"))
                    .isEqualTo(":0 :0 :0 :0");
            assertRefused("XADD app.hidden * a b", "XADD app.new * a b", "XADD new * a b");

            office.admin("GRANT INSERT ON box TO bo");
            assertThat(ask("XADD app.box * n 2")).matches("\\d+-\\d");
            String[] reads = {
                "XLEN app.box",
                "XRANGE app.box - +",
                "XREAD BLOCK 1 STREAMS app.box 0",
                "XINFO STREAM app.box",
                "XGROUP CREATE app.box g 0",
                "XREADGROUP GROUP g c STREAMS app.box >",
                "XAUTOCLAIM app.box g d 0 0",
                "XACK app.box g 1"
            };
            assertRefused(reads);

            office.admin("GRANT SELECT ON box TO bo");
            assertThat(Stream.of(reads).map(this::ask)).noneMatch(reply -> reply.startsWith("-"));
            assertRefused(
                    "XTRIM app.box MAXLEN 0",
                    "XADD app.box MAXLEN 0 * n 3",
                    "XGROUP SETID app.box g 0",
                    "XGROUP DESTROY app.box g",
                    "DEL app.box");

            office.admin("CREATE ROW FILTER few ON box FOR bo USING (n = 1); GRANT CREATE ON SCHEMA app TO bo");
            assertRefused(reads);
            assertThat(ask("XADD app.own 1 a b", "XTRIM app.own MAXLEN 0", "DEL app.own"))
                    .isEqualTo("1-0 :1 :1");
            office.admin("DROP TOKEN first FOR bo");
            assertThat(ask("XADD app.box * n 4")).startsWith("-NOAUTH");
            assertThat(office.admin("SELECT count(*) FROM box")).isEqualTo("2");
        }
    }

    private void assertRefused(String... commands) {
        assertThat(commands)
                .allSatisfy(command -> assertThat(ask(command)).as(command).startsWith("-NOPERM"));
    }

    @Test
    void aClientThatLeavesStopsWaiting() {
        CompletableFuture<String> reply =
                CompletableFuture.supplyAsync(() -> ask("XREAD BLOCK 0 STREAMS s $"), threads);
        conversation.leave();
        assertThat(reply.join()).isEqualTo("*-1");
    }
}
