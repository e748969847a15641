package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.client.CatalogEndpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every way in, with every kind of policy. A route or a port that is not among the {@link Ways} fails it. */
@Tag("trino")
class EveryWayInIT {
    private static final Set<String> VALUES = Set.of("Shown", "Hidden", "one@example.com", "two@example.com");

    /** Flink's two, and those of ZooKeeper and Fluss. Whoever reaches them is trusted. */
    private static final Set<Integer> TRUSTED_PORTS = Set.of(3, 4, 10, 11, 12);

    private static final Map<String, Set<String>> SEEN = Map.of(
            "plain", VALUES,
            "filtered", Set.of("Shown", "one@example.com"),
            "masked", Set.of("Shown", "Hidden"),
            "stranger", Set.of());

    private static final Map<String, Client.Login> LOGINS = new TreeMap<>();
    private static Replica shop;
    private static Ways ways;

    @BeforeAll
    static void create() {
        shop = new Replica(
                "CREATE TABLE customer (id int PRIMARY KEY, store int, name text, mail text, joined timestamptz DEFAULT now())",
                "INSERT INTO customer VALUES (1, 1, 'Shown', 'one@example.com'), (2, 2, 'Hidden', 'two@example.com')");
        shop.start();
        shop.sql(
                "CREATE SCHEMA desk; CREATE STREAM desk.notes (store INT, name TEXT, email TEXT); INSERT INTO desk.notes SELECT store, name, mail FROM customer");
        SEEN.keySet()
                .forEach(name -> LOGINS.put(
                        name,
                        new Client.Login(
                                name,
                                shop.sql("CREATE USER " + name).column("token").get(0))));
        shop.sql("""
                CREATE ROLE reader; GRANT reader TO plain, filtered, masked; GRANT CREATE ON WORKSPACE default TO reader, stranger;
                GRANT SELECT ON customer TO reader; GRANT SELECT ON desk.notes TO reader;
                CREATE ROW FILTER own ON customer FOR filtered USING (store = 1);
                CREATE ROW FILTER own ON desk.notes FOR filtered USING (store = 1);
                ALTER TABLE customer CLASSIFY mail AS pii; ALTER STREAM desk.notes CLASSIFY email AS pii;
                CREATE MASK stars ON pii FOR masked USING '***'""");
        // What the policies were written for is then no longer there under those names, nor in those files.
        shop.write(
                "ALTER TABLE customer RENAME mail TO email",
                "ALTER TABLE customer RENAME store TO branch",
                "UPDATE customer SET branch = branch");
        shop.sql("SYNC $source; RESYNC TABLE customer; SYNC $source TO COLD");
        shop.sql(
                "ALTER TABLE customer SET (metric_time = 'joined', metric_value = 'id', metric_labels = 'name, email')");
        ways = new Ways(shop);
    }

    @AfterAll
    static void drop() {
        shop.sql("DROP SCHEMA desk CASCADE; DROP MASK IF EXISTS stars");
        shop.close();
        LOGINS.keySet().forEach(name -> shop.sql("DROP USER " + name));
        shop.sql("DROP ROLE reader");
    }

    static Stream<Ways.Way> readers() {
        return ways.readers().stream();
    }

    @ParameterizedTest
    @MethodSource("readers")
    void eachUserSeesWhatThePolicyShows(Ways.Way way) {
        LOGINS.forEach((name, login) -> {
            Set<String> expected = way.appliesPolicies() || name.equals("plain") ? SEEN.get(name) : Set.of();
            String answer = way.answer(login, expected.size());
            assertThat(VALUES.stream().filter(answer::contains))
                    .as("%s for %s: %s", way, name, answer)
                    .containsExactlyInAnyOrderElementsOf(expected);
        });
    }

    @Test
    void noRouteOrPortIsLeftOut() throws IOException {
        Matcher logged = Pattern.compile("The HTTP routes are \\[(.*)]").matcher(shop.house.logs());
        assertThat(logged.find()).isTrue();
        Set<String> routes = new TreeSet<>(List.of(logged.group(1).split(", ")));
        Set<Integer> ports = listeningPorts();
        for (Ways.Way way : ways.readers()) {
            routes.removeIf(route -> way.doors().contains(route));
            ports.removeIf(offset -> way.doors().contains("+" + offset));
        }
        routes.removeAll(Ways.WITHOUT_ROWS);
        routes.removeAll(ways.writers().keySet());
        assertThat(ports)
                .as("ports beside HTTP's")
                .containsOnlyElementsOf(
                        Stream.concat(Stream.of(0), TRUSTED_PORTS.stream()).toList());
        for (String route : routes) {
            assertThat(route).as("a route that no way covers").startsWith(CatalogEndpoint.PATH);
            assertThat(ways.send(LOGINS.get("plain"), route, "[]")).as(route).contains("PERMISSION_DENIED");
        }
    }

    @Test
    void noReaderWritesAndNoListingTellsAStranger() {
        LOGINS.forEach((name, login) -> ways.writers()
                .forEach((route, write) -> assertThat(Ways.outcome(() -> write.apply(login)))
                        .as("%s by %s", route, name)
                        .containsAnyOf("PERMISSION_DENIED", "TABLE_NOT_FOUND", "ALREADY_EXISTS")));
        assertThat(shop.sql("SELECT count(*) FROM desk.notes").number()).isEqualTo(2);
        Client.Login stranger = LOGINS.get("stranger");
        assertThat(ways.listings(stranger)).doesNotContain("customer", "email");
        assertThat(ways.listings(LOGINS.get("masked")))
                .contains("customer", "email")
                .doesNotContain(VALUES);
    }

    @Test
    void aChangeOfPolicyReachesASubscriptionAndAViewWhoseReadersAreMaskedToo() {
        shop.sql(
                "CREATE TABLE desk.people AS SELECT id, branch, email FROM customer; ALTER TABLE desk.people CLASSIFY email AS pii; GRANT SELECT ON desk.people TO reader");
        Client.Login plain = LOGINS.get("plain");
        shop.house.sqlAs(
                plain.token(),
                "CREATE MATERIALIZED VIEW desk.tally AS SELECT max(email) AS last, count(*) AS n FROM desk.people;"
                        + " GRANT SELECT ON desk.tally TO masked");
        assertThat(shop.house
                        .sqlAs(LOGINS.get("masked").token(), "FROM desk.tally")
                        .rows())
                .hasToString("[[***, 2]]");
        assertThat(shop.sql(
                                "SELECT from_name, from_column, to_column FROM sys.lineage WHERE to_name = 'desk.tally' ORDER BY 2")
                        .rows())
                .hasToString("[[desk.people, email, last], [desk.people, null, null]]");
        try (Stream<String> lines = ways.subscribe(plain, "SELECT email FROM desk.people")) {
            Iterator<String> events =
                    lines.filter(line -> line.startsWith("data:")).iterator();
            assertThat(events.next()).contains("two@");
            shop.sql("CREATE ROW FILTER own ON desk.people FOR plain USING (branch = 1)");
            assertThat(events.next()).contains("two@").doesNotContain("one@");
            Await.untilAsserted(
                    "the view has followed",
                    () -> assertThat(shop.sql("FROM desk.tally").rows()).hasToString("[[one@example.com, 1]]"));
            shop.sql("REVOKE SELECT ON desk.people FROM reader");
            assertThat(events.next()).contains("TABLE_NOT_FOUND");
        }
    }

    /** As offsets from the HTTP port. Each must be on loopback. */
    private static Set<Integer> listeningPorts() throws IOException {
        Set<Integer> offsets = new TreeSet<>();
        for (String table : List.of("/proc/net/tcp", "/proc/net/tcp6")) {
            for (String line : Files.exists(Path.of(table)) ? Files.readAllLines(Path.of(table)) : List.<String>of()) {
                String[] fields = line.strip().split("[\\s:]+");
                int offset = fields.length > 5 && fields[5].equals("0A")
                        ? Integer.parseInt(fields[2], 16) - shop.house.url().getPort()
                        : -1;
                if (offset >= 0 && offset < 20) {
                    assertThat(fields[1]).endsWith("0100007F");
                    offsets.add(offset);
                }
            }
        }
        return offsets;
    }
}
