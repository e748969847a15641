package io.streamhouse.server.tables;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.table.StreamRules;
import io.streamhouse.server.access.CommandGate;
import io.streamhouse.server.access.GovernanceCommands;
import io.streamhouse.server.derived.DeriveCommands;
import io.streamhouse.server.derived.DerivedJobs;
import io.streamhouse.server.engine.EngineRoutes;
import io.streamhouse.server.feed.FeedLimits;
import io.streamhouse.server.feed.Feeds;
import io.streamhouse.server.functions.FunctionChecks;
import io.streamhouse.server.functions.FunctionCommands;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.objects.ContinuousObjects;
import io.streamhouse.server.objects.DropCommands;
import io.streamhouse.server.objects.FlinkQueries;
import io.streamhouse.server.objects.JobSite;
import io.streamhouse.server.objects.JobTokens;
import io.streamhouse.server.objects.ObjectJobs;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.sql.SqlService;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What CREATE makes of functions and continuous queries. Their jobs are planned, and do not run. */
class ContinuousStatementsTest {
    private static final Session ADMIN = Workbench.APP;
    private static final Session GUEST = Session.of(new Principal("guest", "default"));

    private static Workbench bench;
    private static Catalog catalog;
    private static HttpServer http;
    private static ObjectJobs jobs;
    private static SqlService sql;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        bench = new Workbench(folder);
        catalog = bench.catalog;
        JobTokens tokens = new JobTokens(catalog.store()::image, "secret");
        http = new HttpServer(0, () -> true, tokens::principal);
        http.start();
        URI url = URI.create("http://127.0.0.1:" + http.port());
        jobs = new ObjectJobs(JobSite.local(folder, url), url, tokens, () -> true);
        KeptTables kept = new KeptTables(bench.tables);
        ContinuousObjects objects = new ContinuousObjects(catalog, kept, jobs);
        FlinkQueries flink = new FlinkQueries(jobs);
        Functions functions = new Functions(catalog, folder.resolve("functions"));
        new DerivedJobs(flink, functions, new Feeds(catalog, null, FeedLimits.DEFAULT, Clock.systemUTC()))
                .register(catalog, objects, bench.tables);
        CommandRunner commands =
                new DropCommands(catalog, objects, kept, new NativeCommands(catalog, bench.tables, null));
        commands = new FunctionCommands(
                catalog, objects, functions, new FunctionChecks(functions, () -> sql, flink), commands);
        commands = new DeriveCommands(objects, kept, flink, functions, Clock.systemUTC(), commands);
        commands = new CommandGate(catalog, new GovernanceCommands(catalog, () -> sql, commands));
        sql = new SqlService(
                new SqlService.Storage(catalog.reads(), bench.hot, null, null, folder.resolve("own"), List.of(folder)),
                commands,
                functions,
                SqlLimits.DEFAULT);
        EngineRoutes.add(http, catalog, sql, folder.resolve("scans"), 1 << 20);
        assertThat(run("""
                        CREATE STREAM s (k TEXT, n INT, seen TIMESTAMP) WITH (event_time = 'seen');
                        CREATE STREAM bare (k TEXT, n INT);
                        CREATE TABLE t (k TEXT PRIMARY KEY, price INT)""")).isEmpty();
    }

    @AfterAll
    static void stop() throws SQLException {
        http.close();
        sql.close();
        bench.close();
    }

    @AfterEach
    void drop() {
        run("DROP TABLE IF EXISTS x CASCADE");
    }

    /** A star marks the event time. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '^', textBlock = """
            STREAM x AS SELECT * FROM s => k n seen*
            STREAM x AS SELECT "k", `n` AS "a b" FROM bare WHERE n > 0 EMIT EVERY '2s' => k a b
            STREAM x AS SELECT a.seen, b.seen AS later FROM s a LEFT JOIN s b ON a.k = b.k AND b.seen BETWEEN a.seen AND a.seen + INTERVAL '1' HOUR => seen* later
            STREAM x AS SELECT s.seen FROM s JOIN bare USING (k) => seen
            STREAM x AS SELECT window_time, sum(n) AS total FROM SESSION(TABLE s, DESCRIPTOR(seen), INTERVAL '1' MINUTE) GROUP BY window_start, window_end, window_time => window_time* total
            STREAM x AS SELECT k, w.window_end, max(n) AS top FROM HOP(TABLE s, DESCRIPTOR(seen), INTERVAL '1' MINUTE, INTERVAL '5' MINUTE) AS w GROUP BY k, w.window_start, window_end EMIT EVERY '5s' => k window_end top
            STREAM x AS SELECT * FROM bare => k n
            STREAM x AS SELECT window_time, count(*) AS n FROM TUMBLE(TABLE bare, DESCRIPTOR(_arrived_at), INTERVAL '1' HOUR) GROUP BY window_start, window_end, window_time => window_time* n
            STREAM x AS SELECT * FROM bare MATCH_RECOGNIZE (ORDER BY _arrived_at MEASURES b.n AS n PATTERN (a b) DEFINE b AS b.n > a.n) => n
            STREAM x AS SELECT * FROM t EMIT ON CHANGE => k price _retracted
            STREAM x AS SELECT b.n, p.price FROM bare b JOIN app.t FOR SYSTEM_TIME AS OF b._arrived_at AS p ON p.k = b.k => n price
            STREAM x AS SELECT n, price, seen FROM s JOIN t FOR SYSTEM_TIME AS OF s.seen ON t.k = s.k => n price seen*
            STREAM x AS SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k ORDER BY seen MEASURES count(a.n) AS ups, MATCH_ROWTIME() AS ended PATTERN (a+ b) DEFINE a AS n > 0, b AS n <= 0) => k ups ended*
            STREAM x AS WITH big AS (SELECT * FROM s WHERE n > 9) SELECT m.k FROM big MATCH_RECOGNIZE (PARTITION BY k ORDER BY seen PATTERN (a) NOT FOLLOWED BY b WITHIN INTERVAL '1' MINUTE DEFINE b AS TRUE) AS m => k
            STREAM x AS SELECT * FROM t$changes MATCH_RECOGNIZE (ORDER BY _changed_at MEASURES a.k AS gone, a._changed_at AS since PATTERN (a) NOT FOLLOWED BY b WITHIN INTERVAL '1' DAY DEFINE a AS price = 0, b AS b.price > 0) => gone since
            STREAMING TABLE x (PRIMARY KEY (K)) WITH (state_ttl = '1d', warm = '1m') AS SELECT k, count(*) AS n FROM s GROUP BY k => k n
            """)
    void aQueryGivesItsColumnsAndAJob(String statement, String columns) {
        assertThat(run("CREATE " + statement)).isEmpty();
        ContinuousObject object = jobs.running(catalog.store().image()).get(0);
        StreamRules rules = NativeTables.streamRules(catalog.store().image(), object.target());
        assertThat(
                        catalog
                                .store()
                                .image()
                                .tables()
                                .get(object.target())
                                .table()
                                .generation()
                                .schema()
                                .visibleColumns()
                                .stream()
                                .map(column -> column.name() + (rules != null && rules.needs(column.id()) ? "*" : ""))
                                .collect(Collectors.joining(" ")))
                .isEqualTo(columns);
        assertThat(operators(object)).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '^', textBlock = """
            STREAM x AS SELECT nothing FROM s => Column 'nothing' not found
            STREAM x AS SELECT n FROM missing => 'missing' not found
            STREAM s AS SELECT n FROM bare => ALREADY_EXISTS
            STREAM x AS SELECT 1 AS n => must read a table or a stream
            STREAM x AS SELECT n FROM s /*+ OPTIONS('connector' = 'filesystem') */ WHERE n > 0 => cannot have hints
            STREAM x AS SELECT k, count(*) AS n FROM s GROUP BY k => no watermark makes them final
            STREAM x AS SELECT MAP[k, n] AS m FROM s => cannot store
            STREAM x AS SELECT n FROM s ORDER BY n => non-time-attribute
            STREAM x AS SELECT n FROM s EMIT CHANGES => expected ON WATERMARK, ON CHANGE or EVERY
            STREAM x WITH (lateness = '1s') AS SELECT seen FROM s => no lateness of its own
            STREAM x WITH (colour = 'red') AS SELECT n FROM s => has no option colour
            STREAM x AS SELECT count(*) AS n FROM SESSION(TABLE s, DESCRIPTOR(seen), INTERVAL '1' MINUTE) GROUP BY window_start, window_end EMIT ON CHANGE => only be emitted when it closes
            STREAM x AS SELECT * FROM s MATCH_RECOGNIZE (ORDER BY seen MEASURES a.n AS n PATTERN (a) NOT FOLLOWED BY b WITHIN INTERVAL '1' DAY DEFINE b AS b.n > a.n) => only look at its own row
            STREAM x AS SELECT * FROM s MATCH_RECOGNIZE (ORDER BY n MEASURES a.k AS k PATTERN (a) NOT FOLLOWED BY b WITHIN INTERVAL '1' DAY DEFINE b AS TRUE) => not the event time
            STREAM x AS SELECT * FROM s MATCH_RECOGNIZE (ORDER BY seen PATTERN (a) NOT FOLLOWED BY b DEFINE b AS TRUE) => one variable and one interval
            STREAMING TABLE x (PRIMARY KEY (id)) AS SELECT k FROM s => no column id for the primary key
            STREAMING TABLE x (PRIMARY KEY (k)) AS SELECT * FROM t EMIT ON WATERMARK => no watermark makes them final
            FUNCTION f(a INT) RETURNS INT AS a + b => The body of f cannot run
            FUNCTION f(a INT) RETURNS INT AS sum(a) => The body of f cannot run
            FUNCTION f(a INT) RETURNS INT AS f(a) => The body of f cannot run
            FUNCTION f() RETURNS TEXT AS getenv('HOME') => The body of f cannot run
            FUNCTION upper(a INT) RETURNS INT AS a => a built-in function
            FUNCTION f AS 'a.B' USING JAR '/no/such.jar' => names no file
            """)
    void whatCannotRunIsRefusedAndLeavesNothing(String statement, String reason) {
        assertThat(run("CREATE " + statement)).contains(reason);
        assertThat(run("SELECT count(*) FROM sys.tables")).isEqualTo("3");
        assertThat(catalog.store().image().objects()).isEmpty();
    }

    @Test
    void aJobKeepsItsOperatorsWhenItsInputGainsAColumn() {
        assertThat(run("""
                        CREATE STREAM x (k TEXT);
                        CREATE STREAM copied AS SELECT * FROM x;
                        CREATE STREAM silent AS SELECT * FROM x MATCH_RECOGNIZE (PARTITION BY k ORDER BY _arrived_at
                          PATTERN (a) NOT FOLLOWED BY b WITHIN INTERVAL '1' MINUTE DEFINE b AS TRUE)""")).isEmpty();
        List<ContinuousObject> objects = jobs.running(catalog.store().image());
        List<List<String>> before =
                objects.stream().map(ContinuousStatementsTest::operators).toList();
        assertThat(run("ALTER STREAM x ADD more INT")).isEmpty();
        assertThat(objects.stream().map(ContinuousStatementsTest::operators)).isEqualTo(before);
    }

    @Test
    void functionsHaveScopesAndDependents() {
        assertThat(run("CREATE WORKSPACE other; CREATE USER guest; GRANT CREATE ON WORKSPACE default TO guest"))
                .isEmpty();
        assertThat(run(GUEST, "CREATE SYSTEM FUNCTION rate() RETURNS INT AS 1")).startsWith("PERMISSION_DENIED");
        assertThat(run(GUEST, "CREATE FUNCTION f AS 'a.B' USING JAR '/a.jar'")).startsWith("PERMISSION_DENIED");
        assertThat(run("""
                        CREATE SYSTEM FUNCTION rate() RETURNS INT AS 2;
                        CREATE FUNCTION taxed(net DECIMAL(9, 2)) RETURNS DECIMAL(9, 2) RETURN net * rate();
                        CREATE FUNCTION rate() RETURNS INT AS 3;
                        CREATE FUNCTION app.rate() RETURNS INT AS 4;
                        CREATE OR REPLACE FUNCTION app.rate() RETURNS INT AS 5;
                        INSERT INTO t VALUES ('a', 5);
                        SELECT taxed + 0, rate FROM (SELECT TAXED(price + 1), rate() FROM t)""")).isEqualTo("12.00, 5");
        assertThat(run(GUEST, "CREATE FUNCTION own() RETURNS INT AS rate() + 1; SELECT own()"))
                .isEqualTo("4");
        assertThat(run(GUEST, "DROP FUNCTION own; SELECT own()")).contains("does not exist");
        Session elsewhere = Session.of(new Principal("admin", "other"));
        assertThat(run(elsewhere, "SELECT rate(), count(*) FROM sys.functions")).isEqualTo("2, 1");
        assertThat(run(elsewhere, "SELECT taxed(1)")).contains("does not exist");

        assertThat(run("CREATE STREAM x AS SELECT taxed(n) FROM s; SELECT count(taxed) FROM x"))
                .isEqualTo("0");
        assertThat(run("CREATE OR REPLACE FUNCTION taxed() RETURNS INT AS 1")).startsWith("HAS_DEPENDENTS");
        assertThat(run("DROP SYSTEM FUNCTION rate")).startsWith("HAS_DEPENDENTS");
        assertThat(run("DROP SYSTEM FUNCTION rate CASCADE; DROP FUNCTION rate; DROP FUNCTION rate; FROM sys.objects"))
                .isEmpty();
    }

    @Test
    void aJarIsCheckedAndItsCodeIsCompiledIntoTheJob(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("Twice.java"), """
                public class Twice extends org.apache.flink.table.functions.ScalarFunction {
                    public Long eval(Integer n) { return 2L * n; }
                    public static class Other {}
                }""");
        String jar = folder.resolve("twice.jar").toString();
        tool("javac", "-proc:none", "-cp", System.getProperty("java.class.path"), source.toString());
        tool("jar", "cf", jar, "-C", folder.toString(), "Twice.class", "-C", folder.toString(), "Twice$Other.class");
        String create = "CREATE FUNCTION twice AS '%s' USING JAR '" + jar + "'";
        assertThat(run(create.formatted("Thrice"))).contains("has no class Thrice");
        assertThat(run(create.formatted("Twice$Other"))).contains("not one of Flink's functions");
        assertThat(run(create.formatted("Twice") + "; SELECT twice(1)")).contains("only Flink can run it");
        assertThat(run("CREATE STREAM x AS SELECT twice(k) FROM s")).contains("INT expected but STRING passed");
        assertThat(
                        run(
                                "CREATE FUNCTION more(n INT) RETURNS BIGINT AS twice(n) + 1; CREATE STREAM x AS SELECT more(n) FROM s"))
                .isEmpty();
        assertThat(jobs.build(jobs.running(catalog.store().image()).get(0), false)
                        .getClasspaths())
                .hasSize(1);
        assertThat(run("DROP FUNCTION twice CASCADE; FROM sys.objects")).isEmpty();
    }

    private static void tool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    private static List<String> operators(ContinuousObject object) {
        List<String> ids = new ArrayList<>();
        jobs.build(object, false)
                .getVertices()
                .forEach(vertex -> vertex.getOperatorIDs()
                        .forEach(each -> ids.add(each.getGeneratedOperatorID().toString())));
        return ids.stream().sorted().toList();
    }

    private static String run(String script) {
        return run(ADMIN, script);
    }

    /** The last statement's rows, or the error. */
    private static String run(Session session, String script) {
        try (Answer answer = sql.execute(session, script, null, new Cancellation())) {
            StringJoiner rows = new StringJoiner("; ");
            for (Object[] row = answer.result().next();
                    row != null;
                    row = answer.result().next()) {
                rows.add(Arrays.toString(row).replaceAll("^\\[|]$", ""));
            }
            return rows.toString();
        } catch (StreamhouseException e) {
            return e.code() + ": " + e.getMessage();
        }
    }
}
