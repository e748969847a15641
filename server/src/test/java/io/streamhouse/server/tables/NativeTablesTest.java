package io.streamhouse.server.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.write.RowSource;
import io.streamhouse.sql.write.TableLoader;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NativeTablesTest {
    private static Workbench bench;

    @BeforeAll
    static void start(@TempDir Path directory) {
        bench = new Workbench(directory);
        bench.run(
                "CREATE TABLE fixed (id INT PRIMARY KEY, n INT NOT NULL DEFAULT 0, s TEXT); INSERT INTO fixed VALUES (1, 1, 'a'), (2, 2, NULL)");
        bench.run("CREATE TABLE bag (n INT); CREATE TABLE versioned (id INT PRIMARY KEY, v INT) WITH (version = 'v')");
    }

    @AfterAll
    static void stop() throws SQLException {
        bench.close();
    }

    @Test
    void writesRowsAndCountsThem() {
        bench.run("CREATE TABLE app.t (id BIGINT PRIMARY KEY, name TEXT NOT NULL DEFAULT 'none', n INT DEFAULT 1 + 1)");
        assertThat(bench.run("INSERT INTO t VALUES (1, 'one', 1), (2, DEFAULT, (SELECT 20)), (3, upper('x'), NULL)"))
                .isEqualTo("3");
        assertThat(bench.run("UPSERT INTO t (ID, n) VALUES (1, 10), (4, 40), (4, 41)"))
                .isEqualTo("3");
        assertThat(bench.run("INSERT INTO t (id) SELECT max(id) + 1 FROM t")).isEqualTo("1");
        assertThat(bench.run("FROM t ORDER BY id"))
                .isEqualTo("1, one, 10; 2, none, 20; 3, X, null; 4, none, 41; 5, none, 2");
        assertThat(bench.run("UPDATE t SET n = n * 2, name = DEFAULT WHERE app.t.id = 1"))
                .isEqualTo("1");
        assertThat(
                        bench.run(
                                "UPDATE t x SET n = u.n, name = x.n IS DISTINCT FROM 20 FROM (VALUES (2, 7)) u(id, n) WHERE u.id = x.id"))
                .isEqualTo("1");
        assertThat(bench.run("DELETE FROM t USING range(3, 5) r(k), range(2) WHERE id = k -- twice each"))
                .isEqualTo("2");
        assertThat(bench.run("UPDATE t SET id = 3 - id WHERE id < 3")).isEqualTo("2");
        assertThat(bench.run("FROM t ORDER BY id")).isEqualTo("1, false, 7; 2, none, 20; 5, none, 2");
        assertThat(bench.run("TRUNCATE t; INSERT INTO t (id) VALUES (1); FROM t"))
                .isEqualTo("1, none, 2");
    }

    @Test
    void keepsEqualRowsOfATableWithoutAKey() {
        bench.run(
                "CREATE TABLE plain AS SELECT range % 2 AS n, 'x' AS _row_id FROM range(4); INSERT INTO plain DEFAULT VALUES");
        assertThat(
                        bench.run(
                                "UPDATE plain SET n = n + (SELECT count(*) FROM (SELECT DISTINCT * FROM plain)) WHERE plain.n = 1"))
                .isEqualTo("2");
        assertThat(bench.run("DELETE FROM plain WHERE n = 0")).isEqualTo("2");
        bench.run(
                "ALTER TABLE plain ADD c INT DEFAULT 9; ALTER TABLE plain DROP _row_id; INSERT INTO plain VALUES (4, 9)");
        assertThat(bench.run("FROM plain ORDER BY n")).isEqualTo("4, 9; 4, 9; 4, 9; null, 9");
    }

    @Test
    void givesEachRowItsOwnDefault() {
        bench.run(
                "CREATE TABLE ids (id UUID DEFAULT uuid() PRIMARY KEY, other UUID DEFAULT uuid(), at_ TIMESTAMP NOT NULL DEFAULT now(), n INT)");
        bench.run("INSERT INTO ids (n) FROM range(3000)");
        assertThat(bench.run("SELECT count(DISTINCT id), count(DISTINCT other), count(at_) FROM ids"))
                .isEqualTo("3000, 3000, 3000");
    }

    @Test
    void altersInPlace() {
        bench.run("""
                CREATE TABLE a (id INT, n SMALLINT NOT NULL, gone TEXT DEFAULT 'g', PRIMARY KEY (id));
                INSERT INTO a (id, n) VALUES (1, 1);
                ALTER TABLE a ADD COLUMN added TEXT NOT NULL DEFAULT 'old';
                ALTER TABLE a ADD IF NOT EXISTS added INT;
                ALTER TABLE a DROP COLUMN gone;
                ALTER TABLE a ALTER added SET DEFAULT 'new';
                ALTER TABLE a ALTER COLUMN n TYPE BIGINT;
                ALTER TABLE a RENAME n TO wide;
                ALTER TABLE a RENAME TO b;
                INSERT INTO b (id, wide) VALUES (2, 5000000000)""");
        assertThat(bench.failure("INSERT INTO b (id) VALUES (3)")).contains("wide of app.b cannot be NULL");
        bench.run("ALTER TABLE b SET (version = 'wide', lake = 'paimon')");
        bench.restart();
        assertThat(bench.run("UPSERT INTO b (id, wide) VALUES (1, 2), (2, 2)")).isEqualTo("1");
        assertThat(bench.run("FROM b ORDER BY id")).isEqualTo("1, 2, old; 2, 5000000000, new");
        assertThat(bench.run("SELECT lake FROM sys.tables WHERE table_name = 'b'"))
                .isEqualTo("paimon");
    }

    @Test
    void copiesEveryTypeExactly() {
        String values = """
                SELECT true a, (-32768)::SMALLINT b, 9223372036854775807 c, 0.1::REAL d, 'nan'::DOUBLE e, 1e-320 f, -1.50 g, '𝄞''' h,
                '\\x00\\xFF'::BLOB i, 'ffffffff-0000-4000-8000-000000000001'::UUID j, DATE '0044-03-15 (BC)' k, TIME '24:00:00' l,
                TIMESTAMP '12000-01-01 00:00:00.000001' m, TIMESTAMPTZ '1969-12-31 23:59:59.5+02' n, [DATE 'infinity', NULL] o,
                [1.5, NULL] p, 1::HUGEINT << 100 q, NULL r, '{"a":1}'::JSON s, ['\\x01'::BLOB] t, TIMESTAMP '-infinity' u, -0.0::DOUBLE v""";
        bench.run("CREATE TABLE types (PRIMARY KEY (c)) AS " + values);
        assertThat(bench.run("SELECT COLUMNS(*)::VARCHAR FROM types"))
                .isEqualTo(bench.run("SELECT COLUMNS(*)::VARCHAR FROM (" + values + ")"));
    }

    @Test
    void takesEachLiteralAsItIsWritten() {
        bench.run(
                "CREATE TABLE mixed (s TEXT, n BIGINT); INSERT INTO mixed VALUES ('007', 9007199254740993), (1.5, 1e0), (E'\\x41', 2.0)");
        assertThat(bench.run("FROM mixed ORDER BY s")).isEqualTo("007, 9007199254740993; 1.5, 1; A, 2");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            INSERT INTO fixed VALUES (3, 0, ''), (1, 0, '') => DUPLICATE_KEY: The key id = 1 is already in app.fixed, and again in row 2
            INSERT INTO fixed (id) VALUES (3), (4), (3) => DUPLICATE_KEY: The key id = 3 is in both row 1 and row 3
            UPDATE fixed SET id = 2 WHERE id = 1 => DUPLICATE_KEY
            INSERT INTO fixed (n) VALUES (1) => INVALID_VALUE: The column id of app.fixed cannot be NULL
            UPDATE fixed SET n = nullif(id, 2) => INVALID_VALUE: The column n
            UPDATE fixed SET n = n / 2 WHERE id = 1 => INVALID_VALUE: In row 1, 0.5 is not a value of column n, which is INTEGER
            INSERT INTO fixed VALUES (3, 0) => INVALID_REQUEST: Row 1 has 2 values for 3
            INSERT INTO fixed SELECT 3 => INVALID_REQUEST: The query has 1 value for 3
            INSERT INTO fixed (id, id) VALUES (3, 3) => INVALID_REQUEST: The column id is named twice
            INSERT INTO fixed (id) VALUES (unnest([3, 4])) => INVALID_REQUEST
            INSERT INTO fixed (idd) VALUES (3) => COLUMN_NOT_FOUND
            INSERT INTO fixed (id) SELECT if(range < 50000, range + 3, error('late')) FROM range(50001) => QUERY_FAILED
            INSERT INTO fixed (id) VALUES (3) ON CONFLICT DO NOTHING => NOT_SUPPORTED: ON CONFLICT
            INSERT INTO "fixed$warm" (id) VALUES (3) => TABLE_READ_ONLY
            INSERT INTO sys.tables VALUES (1) => TABLE_READ_ONLY
            INSERT INTO fixed SELECT range, 0, repeat('x', 9999) FROM range(9999999999) => REQUEST_TOO_LARGE
            INSERT INTO missing VALUES (1) => TABLE_NOT_FOUND
            UPDATE fixed SET n = range FROM range(2) => INVALID_REQUEST: The row with id = 1 would be updated twice
            UPDATE fixed SET n = 1 WHERE id = = 1 => SYNTAX_ERROR: Syntax error: did not expect
            UPDATE fixed SET n = 1 WHRE id = 1 => SYNTAX_ERROR
            DELETE FROM fixed WHERE => SYNTAX_ERROR
            DELETE FROM fixed id => SYNTAX_ERROR
            DELETE FROM fixed WHERE id = 1) OR (true => SYNTAX_ERROR
            DELETE FROM fixed RETURNING * => NOT_SUPPORTED
            UPSERT INTO bag VALUES (1) => INVALID_REQUEST: app.bag has no primary key
            UPSERT INTO versioned VALUES (1, NULL) => INVALID_VALUE
            CREATE SCHEMA APP => ALREADY_EXISTS
            CREATE SCHEMA sys => INVALID_REQUEST
            CREATE SOURCE IF NOT EXISTS app FROM POSTGRES '' => ALREADY_EXISTS
            DROP SOURCE app => INVALID_REQUEST
            RESYNC TABLE fixed => INVALID_REQUEST
            DROP SCHEMA app => INVALID_REQUEST: The schema app still has tables
            DROP SCHEMA other => SCHEMA_NOT_FOUND
            DROP TABLE x => TABLE_NOT_FOUND
            CREATE TABLE other.x (n INT) => SCHEMA_NOT_FOUND
            CREATE TABLE FIXED (n INT) => ALREADY_EXISTS
            CREATE TABLE "x$warm" (n INT) => INVALID_REQUEST
            CREATE TABLE x (n INT, N INT) => ALREADY_EXISTS
            CREATE TABLE x (n INT PRIMARY KEY, m INT PRIMARY KEY) => SYNTAX_ERROR
            CREATE TABLE x (n INT[] PRIMARY KEY) => INVALID_REQUEST
            CREATE TABLE x (n INT UNIQUE) => NOT_SUPPORTED
            CREATE TABLE x (n INTERVAL) => SYNTAX_ERROR
            CREATE TABLE x (n DECIMAL(39)) => SYNTAX_ERROR
            CREATE TABLE x (n INT DEFAULT 'a') => INVALID_VALUE: The default 'a'
            CREATE TABLE x (n INT DEFAULT m) => COLUMN_NOT_FOUND
            CREATE TABLE x (n INT) WITH (lak = 'paimon') => INVALID_OPTION
            CREATE TABLE x (n INT) WITH (partition_by = 'm') => INVALID_OPTION
            CREATE TABLE x (n INT PRIMARY KEY, s TEXT) WITH (version = 's') => INVALID_OPTION
            CREATE TABLE x (PRIMARY KEY (n)) AS SELECT 1 AS n FROM range(2) => DUPLICATE_KEY
            CREATE TABLE x AS SELECT {'a': 1} AS n => NOT_SUPPORTED
            ALTER TABLE fixed DROP id => INVALID_REQUEST
            ALTER TABLE versioned DROP v => INVALID_REQUEST
            ALTER TABLE bag DROP n => INVALID_REQUEST
            ALTER TABLE fixed ADD c INT NOT NULL => INVALID_REQUEST
            ALTER TABLE fixed ADD c UUID DEFAULT uuid() => INVALID_REQUEST
            ALTER TABLE fixed ALTER n TYPE SMALLINT => NOT_SUPPORTED
            ALTER TABLE fixed ALTER s SET NOT NULL => INVALID_VALUE
            ALTER TABLE fixed RENAME s TO N => ALREADY_EXISTS
            ALTER TABLE fixed RENAME TO bag => ALREADY_EXISTS
            ALTER TABLE fixed SET (event_time = 's') => INVALID_OPTION
            """)
    void refusesAndLeavesNothing(String statement, String error) {
        assertThat(bench.failure(statement)).startsWith(error);
        assertThat(bench.run("FROM fixed ORDER BY id")).isEqualTo("1, 1, a; 2, 2, null");
        assertThat(bench.run("SHOW TABLES")).doesNotContain(" x,");
    }

    @Test
    void leavesNothingOfAStatementThatIsCancelledWhileItWrites() {
        bench.run("CREATE TABLE c (PRIMARY KEY (id)) AS SELECT range AS id, 0 AS n FROM range(100)");
        for (String statement : List.of("UPDATE c SET n = 1", "DELETE FROM c", "CREATE TABLE x AS FROM c")) {
            Cancellation cancellation = new Cancellation();
            AtomicInteger writes = new AtomicInteger();
            bench.beforeWrite = () -> {
                if (writes.incrementAndGet() == 50) {
                    cancellation.cancel();
                }
            };
            assertThatThrownBy(() -> bench.run(statement, cancellation)).hasMessageContaining("cancelled");
            assertThat(bench.run("SELECT count(*), sum(n) FROM c")).isEqualTo("100, 0");
            assertThat(bench.failure("FROM x")).startsWith("TABLE_NOT_FOUND");
            assertThat(bench.run("UPDATE c SET id = id")).isEqualTo("100");
        }
        assertThat(bench.run("UPSERT INTO c (id) FROM range(100); SELECT count(*), sum(n) FROM c"))
                .isEqualTo("100, 0");
    }

    @Test
    void writesOtherTablesWhileANewOneIsFilled() {
        bench.run("CREATE TABLE beside (n INT)");
        bench.beforeWrite = () -> {
            bench.beforeWrite = () -> {};
            assertThat(CompletableFuture.supplyAsync(() -> bench.run("INSERT INTO beside VALUES (1)")))
                    .succeedsWithin(Duration.ofMinutes(1));
        };
        bench.run("CREATE TABLE filled AS FROM range(3); INSERT INTO filled FROM beside");
        assertThat(bench.run("FROM filled ORDER BY ALL")).isEqualTo("0; 1; 1; 2");
    }

    @Test
    void describesSchemasAndColumns() {
        assertThat(bench.run("CREATE SCHEMA hollow; SHOW TABLES FROM hollow")).isEmpty();
        assertThat(bench.run("SELECT * FROM sys.schemas WHERE name = 'hollow'")).isEqualTo("hollow, null");
        assertThat(bench.run("SELECT * EXCLUDE (schema_name, table_name) FROM sys.columns WHERE table_name = 'fixed'"))
                .isEqualTo(
                        "id, INTEGER, true, true, null, false, false; n, INTEGER, false, true, 0, false, false; s, VARCHAR, false, false, null, false, false");
    }

    @Test
    void refusesToChangeWhatASourceFeeds() {
        SourceSpec spec = new SourceSpec("shop", SourceKind.POSTGRES, "", List.of(), "slot", Map.of());
        long id = bench.catalog
                .sources()
                .create(Workbench.APP.principal(), spec, "", Map.of(), Set.of("shop"))
                .id();
        IngestCatalog ingest = bench.catalog.ingest();
        TableSchema schema = new TableSchema(List.of(new Column(0, "id", Primitive.INTEGER)), List.of(0));
        ingest.startCopy(ingest.acquire(id).writer(), new TableName("shop_sales", "leads"), schema, List.of());
        assertThat(Stream.of(
                        "INSERT INTO %s VALUES (1)",
                        "UPDATE %s SET id = 1",
                        "DELETE FROM %s",
                        "TRUNCATE %s",
                        "DROP TABLE IF EXISTS %s",
                        "ALTER TABLE %s ADD n INT",
                        "CREATE TABLE %s2 (n INT)",
                        "CREATE TABLE shop.t (n INT)",
                        "DROP SCHEMA shop CASCADE"))
                .allSatisfy(statement -> assertThat(bench.failure(statement.replace("%s", "shop_sales.leads")))
                        .startsWith("TABLE_READ_ONLY"));
        assertThat(bench.failure("CREATE SCHEMA IF NOT EXISTS shop_sales")).startsWith("ALREADY_EXISTS");
    }

    @Test
    void restoresRowsFromTheirOwnPast() {
        bench.run("CREATE TABLE past (id INT PRIMARY KEY, n INT); INSERT INTO past VALUES (1, 1), (2, 2)");
        String then = "'" + bench.run("SELECT max(_valid_from) FROM \"past$history\"") + "'";
        bench.run("UPDATE past SET n = 0; DELETE FROM past WHERE id = 2");
        assertThat(bench.run("UPDATE past SET n = old.n + past.n FROM past FOR SYSTEM_TIME AS OF " + then
                        + " AS old WHERE old.id = past.id"))
                .isEqualTo("1");
        assertThat(bench.run("INSERT INTO past SELECT * FROM past WHERE id = 2 AS OF " + then))
                .isEqualTo("1");
        assertThat(bench.run("FROM past ORDER BY id")).isEqualTo("1, 1; 2, 2");
    }

    @Test
    void keepsTheLatestEventAsTheCurrentRow() {
        bench.run("""
        CREATE TABLE price (PRIMARY KEY (id)) WITH (event_time = 'since') AS
        FROM (VALUES (1, 30, DATE '2020-01-03'), (1, 10, DATE '2020-01-01')) v(id, cents, since);
        UPSERT INTO price VALUES (1, 20, '2020-01-02'), (1, 11, '2020-01-01')""");
        assertThat(bench.failure("UPSERT INTO price (id, since) VALUES (1, '2019-01-01')"))
                .contains("older than the current one");
        assertThat(bench.run("SELECT cents FROM price")).isEqualTo("30");
        assertThat(bench.run("SELECT cents FROM \"price$history\" ORDER BY _valid_from"))
                .isEqualTo("11; 20; 30");
    }

    @Test
    void losesNoUpdate() {
        bench.run("CREATE TABLE counter (id INT PRIMARY KEY, n INT); INSERT INTO counter VALUES (1, 0)");
        ExecutorService clients = Executors.newFixedThreadPool(4);
        IntStream.range(0, 40)
                .mapToObj(turn -> CompletableFuture.runAsync(
                        () -> bench.run(
                                turn % 2 == 0
                                        ? "UPDATE counter SET n = n + 1 WHERE id = 1"
                                        : "UPSERT INTO APP.Counter SELECT id, n + 1 FROM counter"),
                        clients))
                .toList()
                .forEach(CompletableFuture::join);
        clients.shutdown();
        assertThat(bench.run("FROM counter")).isEqualTo("1, 40");
    }

    @Test
    void loadsIntoASchemaThatItCreatesOnlyWithTheRows() {
        TableLoader.Load load = new TableLoader.Load(
                new TableReference("Files", "People"),
                List.of(new Column(0, "id", Primitive.INTEGER)),
                List.of("id"),
                Map.of(),
                false,
                false);
        assertThatThrownBy(() -> bench.tables.load(Workbench.APP, load, rows(1, 1), new Cancellation()))
                .hasMessageContaining("both row 1 and row 2");
        assertThat(bench.failure("DROP SCHEMA files")).startsWith("SCHEMA_NOT_FOUND");
        assertThat(bench.tables.load(Workbench.APP, load, rows(1, 2), new Cancellation()))
                .isEqualTo(2);
        assertThat(bench.tables.load(Workbench.APP, load, rows(3), new Cancellation()))
                .isEqualTo(1);
        assertThat(bench.run("SELECT sum(id) FROM files.people")).isEqualTo("6");
        assertThat(bench.failure("DROP SCHEMA files CASCADE; FROM files.people"))
                .startsWith("TABLE_NOT_FOUND");
    }

    private static RowSource rows(int... ids) {
        return new RowSource() {
            private int taken;

            @Override
            public Object[] next() {
                return taken == ids.length ? null : new Object[] {ids[taken++]};
            }

            @Override
            public long place() {
                return taken;
            }
        };
    }
}
