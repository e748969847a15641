package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Redis;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Sends the same commands to Streamhouse and to a real Redis, and compares the replies. */
class RedisAgreementIT {
    private static final long SEED = Long.getLong("streamhouse.redis.seed", 1);
    private static final int BATCHES = Integer.getInteger("streamhouse.redis.batches", 250);
    private static final Set<Object> OF_THE_MOMENT = Set.of("idle", "seen-time", "radix-tree-keys", "radix-tree-nodes");

    private final Streamhouse house = Shared.streamhouse();
    private final Redis redis = Redis.start();
    private final RedisClient real = RedisClient.of(redis.port(), redis.password());
    private final List<String> differences = new ArrayList<>();
    private RedisClient ours = RedisClient.of(house);

    @AfterEach
    void close() {
        try (redis;
                real) {
            ours.close();
            Shared.streamhouse().sql("DROP SCHEMA IF EXISTS dice CASCADE; DROP SCHEMA IF EXISTS redis CASCADE");
        }
    }

    @Test
    void randomCommandsAgreeAcrossACrash() {
        house.sql("CREATE SCHEMA dice; CREATE STREAM dice.once WITH (dedup_key = 'n', dedup_window = '1h')");
        RedisCommands commands = new RedisCommands(SEED);
        play(commands);
        List<Object> acknowledged = appendUntilKilled();
        house.restart();

        ours.close();
        ours = RedisClient.of(house);
        List<?> kept = (List<?>) ours.call("XRANGE dice.once - + COUNT " + acknowledged.size());
        assertThat(kept.stream().map(entry -> RedisClient.part(entry, 0)).toList())
                .isEqualTo(acknowledged);
        assertThat(ours.call("XADD dice.once * n 0")).isEqualTo(acknowledged.get(0));
        assertThat(ours.call("XLEN dice.once"))
                .isEqualTo(house.sql("SELECT count(DISTINCT fields) FROM dice.once")
                        .number());
        compareStates();
        ours.call("HELLO 3");
        real.call("HELLO 3");
        play(commands);
        assertThat(differences).as("seed " + SEED).isEmpty();
    }

    private void play(RedisCommands commands) {
        for (int batch = 0; batch < BATCHES && differences.size() < 10; batch++) {
            compare(commands.batch());
        }
        compareStates();
    }

    private void compareStates() {
        compare(RedisCommands.KEYS.stream()
                .map(key -> List.of("XINFO", "STREAM", key, "FULL", "COUNT", "0"))
                .toList());
    }

    private List<Object> appendUntilKilled() {
        List<Object> ids = new ArrayList<>();
        CompletableFuture<Void> killed = null;
        try {
            for (int sent = 0; ; ) {
                while (sent < ids.size() + 200) {
                    ours.send("XADD dice.once * n " + sent++);
                }
                ids.add(ours.read());
                if (ids.size() == 2000) {
                    killed = CompletableFuture.runAsync(house::kill);
                }
            }
        } catch (UncheckedIOException e) {
            assertThat(killed).as("the connection broke by the kill").isNotNull();
            killed.join();
            return ids;
        }
    }

    @Test
    void edgesAgree() {
        String most = "18446744073709551615";
        compare(IntStream.rangeClosed(1, 1050)
                .mapToObj(n -> List.of("XADD", "edge", n + "-0", "n", "1"))
                .toList());
        compare("""
                XTRIM edge MAXLEN ~ 1000
                XTRIM edge MAXLEN ~ 900
                XTRIM edge MAXLEN 930
                XTRIM edge MAXLEN ~ 10 LIMIT 79
                XTRIM edge MAXLEN ~ 10 LIMIT 250
                XTRIM edge MINID ~ 555
                XADD edge MAXLEN ~ 300 LIMIT 0 1050-* n 1
                XTRIM edge MAXLEN 5 LIMIT 1
                XTRIM edge LIMIT 1
                XTRIM edge LIMIT 0
                XTRIM edge MAXLEN 1 MINID 1
                XLEN edge
                XTRIM edge MAXLEN ~ 0
                XADD edge 2000-MOST n 1
                XADD edge 2000-0 n 1
                XADD edge MOST-5 n 1
                XADD edge * n 1
                XADD edge MOST-MOST n 1
                XADD edge * n 1
                XRANGE edge (2000-MOST +
                XRANGE edge (MOST-MOST +
                XREAD STREAMS edge MOST-5
                XREAD BLOCK 1 STREAMS edge none $ $
                XREAD BLOCK -1 STREAMS edge $
                XREAD BLOCK x STREAMS edge $
                XREAD STREAMS edge none 0
                XREADGROUP GROUP g c STREAMS edge none 0
                XREADGROUP COUNT 1 BLOCK 1 STREAMS edge >
                XGROUP CREATE edge g $
                XREADGROUP GROUP g c BLOCK 1 STREAMS edge >
                XINFO CONSUMERS edge g
                XGROUP SETID edge g -
                XGROUP SETID edge g 0 ENTRIESREAD 1 ENTRIESREAD 2
                XGROUP CREATE none g x MKSTREAM
                XGROUP DESTROY none g
                XGROUP
                XGROUP UNDO edge
                XINFO STREAM none
                XADD none 0-0 a b
                XADD none NOMKSTREAM * a b
                XADD none MAXLEN 1 NOMKSTREAM
                EXISTS none edge edge
                KEYS e*e
                KEYS [^a-d]?\\g[ex]*
                KEYS *x*
                SCAN 0 MATCH ed* TYPE stream COUNT 1000
                PING
                PING a
                PING a b
                ECHO a
                SELECT 0
                CLIENT GETNAME
                CLIENT SETNAME me
                CLIENT GETNAME
                HELLO 4
                AUTH wrong
                EXEC
                MULTI
                MULTI
                XREAD BLOCK 0 STREAMS edge $
                EXEC
                DEL edge none
                XLEN edge""".replace("MOST", most)
                .lines()
                .map(line -> List.of(line.split(" ")))
                .toList());
        assertThat(differences).isEmpty();
    }

    private void compare(List<List<String>> batch) {
        batch.forEach(ours::send);
        batch.forEach(real::send);
        for (List<String> command : batch) {
            Object expected = timeless(command, real.read(), batch);
            Object actual = timeless(command, ours.read(), batch);
            if (!actual.equals(expected)) {
                differences.add("\n" + (command.get(0).equals("EXEC") ? batch : command) + "\n  Redis: " + expected
                        + "\n  ours:  " + actual);
            }
        }
    }

    private static Object timeless(List<String> command, Object reply, List<List<String>> batch) {
        if (!(reply instanceof List<?> items)) {
            return reply;
        }
        if (command.get(0).equals("EXEC")) {
            return IntStream.range(0, items.size())
                    .mapToObj(at -> timeless(batch.get(at + 1), items.get(at), batch))
                    .toList();
        }
        if (command.get(0).equals("XPENDING") && command.size() > 3) {
            return items.stream()
                    .map(row -> (List<?>) row)
                    .map(row -> List.of(row.get(0), row.get(1), age((Long) row.get(2)), row.get(3)))
                    .toList();
        }
        return command.get(0).equals("XINFO") ? timeless(items) : reply;
    }

    private static Object timeless(List<?> items) {
        List<Object> kept = new ArrayList<>();
        for (int at = 0; at < items.size(); at++) {
            Object item = items.get(at);
            if (item instanceof Long && at > 0 && OF_THE_MOMENT.contains(items.get(at - 1))) {
                kept.add("any");
            } else if (item instanceof Long time && time >= 1_000_000_000_000L) {
                kept.add(age(System.currentTimeMillis() - time));
            } else {
                kept.add(item instanceof List<?> inner ? timeless(inner) : item);
            }
        }
        return kept;
    }

    private static String age(long millis) {
        return millis < RedisCommands.HOUR_MILLIS ? "recent" : "old";
    }
}
