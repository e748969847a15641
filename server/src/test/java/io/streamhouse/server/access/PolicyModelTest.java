package io.streamhouse.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.apache.commons.io.file.PathUtils;

/** Under a policy, every way of reading a table gives what it gives of a twin that only ever had the shown rows and values. */
class PolicyModelTest {
    private static final List<String> FILTERS = List.of(
            "store = 1",
            "store <> 2 AND secret LIKE '%1%'",
            "owner = current_user",
            "has_role('analyst') AND store IS NULL OR amount > 5");
    private static final List<String> MASKS =
            List.of("'***'", "NULL", "left(value, 1)", "md5(value)", "CAST(value AS INTEGER) // 5");
    private static final List<String> QUERIES = List.of(
            "FROM %s ORDER BY ALL",
            "FROM %s WHERE id = 3",
            "SELECT secret, count(*), sum(amount) FROM %s WHERE secret IS DISTINCT FROM 's1' GROUP BY 1 ORDER BY ALL",
            "SELECT a.id, b.id FROM %1$s a JOIN %1$s b USING (amount) ORDER BY ALL");

    private static Office office;
    private static Path folder;
    private static int tables;

    @BeforeContainer
    static void open() throws IOException {
        folder = Files.createTempDirectory("policies");
        office = new Office(folder);
        office.admin("GRANT SELECT ON SCHEMA app TO analyst");
    }

    @AfterContainer
    static void close() throws Exception {
        office.close();
        PathUtils.deleteDirectory(folder);
    }

    @Property(tries = 12, seed = "9", shrinking = ShrinkingMode.OFF)
    void theUserSeesTheTwin(@ForAll long seed) {
        Random random = new Random(seed);
        String table = "t" + ++tables;
        String filter = FILTERS.get(random.nextInt(FILTERS.size()));
        String mask = MASKS.get(random.nextInt(MASKS.size()));
        office.admin("""
                CREATE TABLE $t (id INT PRIMARY KEY, store INT, owner TEXT, secret TEXT, amount INT);
                CREATE ROW FILTER f ON $t FOR analyst USING (%s);
                ALTER TABLE $t CLASSIFY secret AS c$t; ALTER TABLE $t CLASSIFY amount AS c$t;
                CREATE MASK m$t ON c$t FOR ann USING %s""".formatted(filter, mask).replace("$t", table));
        String twin =
                "(SELECT id, store, owner, TRY(CAST(%s AS TEXT)) AS secret, TRY(CAST(CAST(%s AS TEXT) AS INT)) AS amount FROM %s WHERE %s)"
                        .formatted(
                                mask.replace("value", "secret"),
                                mask.replace("value", "amount::TEXT"),
                                table,
                                filter.replace("current_user", "'ann'").replace("has_role('analyst')", "true"));
        Map<String, String> states = new LinkedHashMap<>();
        Map<Integer, String> followed = new TreeMap<>();
        FeedPosition position = FeedPosition.snapshot();
        for (int step = 0; step < 6; step++) {
            office.admin(write(table, random));
            String state = office.admin(QUERIES.get(0).formatted(twin));
            states.put(
                    "make_timestamptz("
                            + office.catalog
                                    .store()
                                    .image()
                                    .cuts()
                                    .values()
                                    .iterator()
                                    .next()
                                    .cut()
                                    .timeMicros() + ")",
                    state);
            if (random.nextBoolean() || step == 5) {
                position = follow(table, position, followed);
                assertThat(String.join("; ", followed.values())).as("the feed").isEqualTo(state);
            }
        }
        for (String query : QUERIES) {
            assertThat(office.as(office.ann, query.formatted(table)))
                    .as(query)
                    .isEqualTo(office.admin(query.formatted(twin)));
        }
        states.forEach((at, state) -> {
            for (String query : List.of(
                    "FROM $t FOR SYSTEM_TIME AS OF $at",
                    "SELECT * EXCLUDE (_valid_from, _valid_to) FROM \"$t$history\" WHERE _valid_from <= $at AND coalesce($at < _valid_to, true)",
                    "SELECT v.* FROM (SELECT range::INT AS id, $at AS moment FROM range(9)) p JOIN $t FOR SYSTEM_TIME AS OF p.moment v ON v.id = p.id",
                    "SELECT * EXCLUDE (_change_type, _changed_at) FROM (FROM \"$t$changes\" WHERE _changed_at <= $at AND _change_type <> 'update_before'"
                            + " QUALIFY _changed_at = max(_changed_at) OVER (PARTITION BY id)) WHERE _change_type <> 'delete'")) {
                assertThat(office.as(office.ann, query.replace("$at", at).replace("$t", table) + " ORDER BY ALL"))
                        .as(query)
                        .isEqualTo(state);
            }
        });
    }

    private static String write(String table, Random random) {
        if (random.nextInt(4) == 0) {
            return "DELETE FROM " + table + " WHERE id % 3 = " + random.nextInt(3);
        }
        return random.ints(0, 9)
                .distinct()
                .limit(1 + random.nextInt(8))
                .mapToObj(id -> "(%d, nullif(%d, 0), '%s', 's%d', %d)"
                        .formatted(
                                id,
                                random.nextInt(3),
                                random.nextBoolean() ? "ann" : "bob",
                                random.nextInt(3),
                                random.nextInt(12)))
                .collect(Collectors.joining(", ", "UPSERT INTO " + table + " VALUES ", ""));
    }

    private static FeedPosition follow(String table, FeedPosition from, Map<Integer, String> rows) {
        Table found = office.catalog.reads().table(Session.of(office.ann), new TableReference("app", table));
        FeedBatch batch;
        FeedPosition position = from;
        do {
            batch = office.feeds
                    .of(office.ann)
                    .read(new FeedRequest(
                            found.name(), found.generation().schema().columns(), position, 0));
            for (io.streamhouse.catalog.feed.Change change : batch.changes()) {
                assertThat(rows.remove((Integer) change.row()[0]))
                        .as("what the change replaces")
                        .isEqualTo(change.before() == null ? null : spelt(change.before()));
                if (change.after() != null) {
                    rows.put((Integer) change.row()[0], spelt(change.after()));
                }
            }
            position = Json.read(Json.write(batch.position()), FeedPosition.class);
        } while (!batch.caughtUp());
        return position;
    }

    private static String spelt(Object[] row) {
        return Arrays.toString(row).replaceAll("^\\[|]$", "");
    }
}
