package io.streamhouse.sql;

import static io.streamhouse.sql.Remembered.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.table.Generation;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Product 1 costs 10 from 00:01, 11 from 00:02 and 12 from 00:04. Product 2 costs 20 from 00:01, and is deleted at 00:03. */
class TemporalQueryTest extends WithShop {
    @BeforeAll
    static void remember() throws Exception {
        Remembered prices = new Remembered(shop, "shop.prices", 60, 1, "id INTEGER", "cents INTEGER");
        prices.put(1, 1, 10).put(1, 2, 20).put(120, 1, 11).cut(120).toLake().toHistory();
        prices.delete(180, 2).put(240, 1, 99).put(240, 1, 12).cut(600);
        Remembered sales = new Remembered(shop, "shop.sales", 60, 1, "n INTEGER", "id INTEGER", "sold TIMESTAMP");
        sales.put(90, 1, 1, 90 * SECOND).put(120, 2, 1, 120 * SECOND).put(179, 3, 2, 179 * SECOND);
        sales.put(180, 4, 2, 180 * SECOND).put(300, 5, 1, null).cut(600);
        new Remembered(shop, "shop.codes", 60, 1, "code VARCHAR", "v INTEGER")
                .put(60, "1", 1)
                .put(70, "01", 2)
                .cut(600);
        Remembered gappy = new Remembered(shop, "shop.gappy", 10, 1, "id INTEGER", "v INTEGER");
        gappy.put(10, 1, 0)
                .put(20, 1, 1)
                .restart(100, 150)
                .put(150, 1, 2)
                .cut(600)
                .forgetBefore(30);
        new Remembered(shop, "shop.empty", 60, 1, "id INTEGER", "v INTEGER").cut(600);
        new Remembered(shop, "shop.own$history", 60, 1, "_valid_from INTEGER")
                .put(60, 7)
                .cut(600);
        new Remembered(shop, "shop.rates", 60, 1, "id INTEGER", "since TIMESTAMP", "v INTEGER")
                .put(60, 1, 0L, 1)
                .put(61, 1, -Long.MAX_VALUE, 0)
                .cut(600);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            FROM prices FOR SYSTEM_TIME AS OF TIMESTAMP '1970-01-01 00:01:00' ORDER BY 1 => [[1, 10], [2, 20]]
            SELECT sum(shop.prices.cents) FROM shop.prices AS OF TIMESTAMP '1970-01-01 02:02:00+02:00' - INTERVAL 1 SECOND => [[30]]
            SELECT prices.cents FROM shop.PRICES for system_time as of '1970-01-01 02:04:00+02' => [[12]]
            SELECT p.b FROM prices FOR SYSTEM_TIME AS OF '1970-01-01 00:03:59.999999'::timestamp with time zone p(a, b) => [[11]]
            SELECT 'é😀', p.cents /* ü */ FROM prices AS p FOR SYSTEM_TIME AS OF DATE '1970-01-01' + INTERVAL 3 MINUTES => [[é😀, 11]]
            SELECT cents FROM prices FOR SYSTEM_TIME AS OF now() - (now() - to_timestamp(1_000)) - INTERVAL '10' minute => [[12]]
            SELECT cents FROM prices FOR SYSTEM_TIME AS OF CASE WHEN current_date > '2000-01-01' THEN to_timestamp(200) END => [[11]]
            SELECT cents FROM prices FOR SYSTEM_TIME AS OF TIMESTAMP '1970-01-01 01:03' AT TIME ZONE 'Europe/Berlin' x => [[11]]
            SELECT n, cents FROM sales s JOIN prices p ON s.id = p.id AS OF '1970-01-01 00:01:59' => [[1, 10]]
            SELECT n FROM sales AS OF '1970-01-01 00:02:00' WHERE id IN (SELECT id FROM prices WHERE cents = 11) ORDER BY 1 => [[1], [2]]
            WITH c AS (FROM prices) SELECT sum(cents) FROM c UNION ALL SELECT count(*) FROM sales ORDER BY 1 AS OF to_timestamp(120) => [[2], [31]]
            (FROM prices AS OF to_timestamp(60)) EXCEPT (FROM prices AS OF to_timestamp(120)) => [[1, 10]]
            SELECT a.cents, b.cents FROM prices a, (FROM prices AS OF to_timestamp(200)) b => [[12, 11]]
            SELECT a.cents, b.cents FROM prices a, prices FOR SYSTEM_TIME AS OF to_timestamp(240) b AS OF to_timestamp(200) => [[11, 12]]
            SELECT 1 AS of, 'FOR SYSTEM_TIME' AS of FROM prices AS of WHERE true => [[1, FOR SYSTEM_TIME]]
            SELECT cents, epoch(_valid_from), epoch(_valid_to) FROM "prices$history" ORDER BY 1 => [[10, 60.0, 120.0], [11, 120.0, 240.0], [12, 240.0, null], [20, 60.0, 180.0]]
            SELECT cents FROM prices FOR SYSTEM_TIME BETWEEN to_timestamp(180) AND to_timestamp(240) ORDER BY _valid_from => [[11], [12]]
            SELECT cents FROM prices FOR SYSTEM_TIME FROM to_timestamp(180) TO to_timestamp(240) => [[11]]
            SELECT count(*) FROM prices FOR SYSTEM_TIME ALL => [[4]]
            SELECT _change_type, cents FROM "prices$changes" FOR SYSTEM_TIME FROM to_timestamp(120) TO to_timestamp(240) ORDER BY 2 => [[update_before, 10], [update_after, 11], [delete, 20]]
            SELECT count(*) FILTER (_change_type = 'insert'), count(*) FROM "Prices$Changes" => [[2, 7]]
            SELECT v FROM "gappy$history" ORDER BY 1 => [[1], [2]]
            FROM "own$history" => [[7]]
            SELECT _valid_from, epoch(__valid_from) FROM "own$history$history" => [[7, 60.0]]
            SELECT _valid_from::VARCHAR FROM "rates$history" WHERE v = 0 => [[-infinity]]
            SELECT v FROM rates FOR SYSTEM_TIME AS OF 'infinity' => [[1]]
            DESCRIBE "codes$history" => [[code, VARCHAR, false], [v, INTEGER, false], [_valid_from, TIMESTAMPTZ, false], [_valid_to, TIMESTAMPTZ, false]]
            """)
    void readsThePast(String query, String rows) {
        assertThat(shop.rows(query)).hasToString(rows);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            SELECT n, cents FROM sales s JOIN prices @ s.sold AS p ON p.id = s.id => [[1, 10], [2, 11], [3, 20]]
            SELECT n, shop.prices.cents FROM sales s JOIN shop.prices @ sold ON shop.prices.id = s.id => [[1, 10], [2, 11], [3, 20]]
            SELECT n, cents FROM sales s JOIN prices @ sold p ON p.id = s.id AND (cents = 10 OR cents = 20) => [[1, 10], [3, 20]]
            SELECT n, p.id, epoch(_valid_to) FROM sales s LEFT JOIN "prices$history" @ sold p ON p.id = s.id WHERE s.id = 2 => [[3, 2, 180.0], [4, null, null]]
            SELECT n, cents FROM sales s, prices @ sold p WHERE p.id = s.id => [[1, 10], [2, 11], [3, 20]]
            SELECT n, sum(cents) FROM sales CROSS JOIN prices @ sold GROUP BY n => [[1, 30], [2, 31], [3, 31], [4, 11]]
            SELECT n, cents FROM sales s JOIN prices @ sold - INTERVAL 1 SECOND p ON p.id = s.id => [[1, 10], [2, 10], [3, 20], [4, 20]]
            SELECT n, count(*) FROM sales s JOIN prices @ sold p ON p.id = s.id OR cents = 20 GROUP BY n => [[1, 2], [2, 2], [3, 1]]
            SELECT n, cents FROM sales s JOIN prices @ sold p ON p.id = s.id IS NOT TRUE => [[1, 20], [2, 20], [3, 11], [4, 11]]
            SELECT n, cents FROM sales s JOIN prices @ sold p ON p.id = cents // 10 AND n BETWEEN 1 AND p.id => [[1, 10], [1, 20], [2, 20]]
            SELECT n FROM sales s ANTI JOIN prices @ sold p ON p.id = s.id => [[4], [5]]
            SELECT n FROM sales s JOIN prices @ sold p ON p.id = s.id AND cents IN (SELECT cents FROM prices FOR SYSTEM_TIME AS OF to_timestamp(60)) => [[1], [3]]
            SELECT n, v FROM sales s JOIN codes @ sold ON code = s.id WHERE n = 1 => [[1, 1], [1, 2]]
            SELECT n, b FROM sales s JOIN prices @ sold p(cents, b) ON p.cents = s.id AND left('x', 1) = 'x' => [[1, 10], [2, 11], [3, 20]]
            SELECT n, epoch(_valid_from) FROM sales s JOIN "prices$history" @ sold p USING (id) => [[1, 60.0], [2, 120.0], [3, 60.0]]
            WITH c AS (SELECT n, cents FROM (SELECT * FROM sales s JOIN prices @ sold p USING (id))) FROM c WHERE n > 1 => [[2, 11], [3, 20]]
            SELECT n, cents FROM sales s JOIN prices @ sold p USING (id) AS OF to_timestamp(120) => [[1, 10], [2, 11]]
            SELECT n, v FROM sales JOIN gappy @ sold USING (id) WHERE n <> 2 => [[1, 1]]
            SELECT n, cents FROM sales s, (SELECT 1 AS one) o JOIN prices @ s.sold p ON p.id = one WHERE n < 3 => [[1, 10], [2, 11]]
            SELECT n, cents FROM sales s, (SELECT 1 AS one) o LEFT JOIN prices @ s.sold p ON p.id = one WHERE n > 3 => [[4, 11], [5, null]]
            SELECT n FROM sales s WHERE EXISTS (FROM codes c JOIN prices @ s.sold p ON p.id = c.v AND p.id = s.id) => [[1], [2], [3]]
            SELECT c.v, (SELECT sum(cents) FROM sales s LEFT JOIN prices @ sold p ON p.id = c.v) FROM codes c => [[1, 43], [2, 60]]
            SELECT n, cents FROM sales s LEFT JOIN prices @ sold p ON p.id = s.id AND cents > (SELECT 10 * max(v) - 10 FROM codes) WHERE n < 3 => [[1, null], [2, 11]]
            SELECT id, count(*) FROM sales s JOIN prices @ sold USING (id) RIGHT JOIN range(2, 4) r(id) USING (id) GROUP BY ALL => [[2, 1], [3, 1]]
            SELECT n FROM sales s LEFT JOIN prices @ sold p ON p.id = s.id WHERE p.id IS NULL OR cents = 11 => [[2], [4], [5]]
            SELECT n FROM sales s LEFT JOIN prices @ sold p ON p.id = s.id WHERE s.id = 1 AND cents < 11 => [[1]]
            WITH RECURSIVE r(t, c) AS (SELECT to_timestamp(60), 0 UNION ALL SELECT t + INTERVAL 2 MINUTE, cents FROM r JOIN prices @ t p ON p.id = 1 WHERE c < 12) SELECT c FROM r => [[0], [10], [11], [12]]
            FROM (SELECT s.id, cents FROM sales s JOIN prices @ sold p USING (id)) PIVOT (sum(cents) FOR id IN (1, 2)) => [[21, 20]]
            SELECT cents FROM (SELECT max(sold) AS t FROM sales) m, prices @ m.t => [[11]]
            SELECT n, cents FROM sales s LEFT JOIN prices @ sold p ON p.id = s.id AND false WHERE n = 1 => [[1, null]]
            SELECT n, v FROM sales s LEFT JOIN empty @ sold p ON p.id = s.id WHERE n = 1 => [[1, null]]
            SELECT n, v FROM (FROM sales WHERE n IN (SELECT 1)) s JOIN gappy @ sold g ON g.id = s.id => [[1, 1]]
            SELECT n, v FROM sales s LEFT JOIN gappy @ CASE WHEN n <> 2 THEN sold END g ON g.id = s.id WHERE n < 3 => [[1, 1], [2, null]]
            SELECT v FROM (VALUES (DATE '0001-01-01'), (DATE 'infinity')) e(d) JOIN rates @ d ON id = 1 => [[0], [1]]
            """)
    void joinsEachRowWithTheVersionOfItsTime(String query, String rows) {
        assertThat(shop.rows(asOf(query) + " ORDER BY ALL")).hasToString(rows);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM sales s JOIN prices @ p ON p.id = s.id",
                "FROM sales s LEFT JOIN prices @ USING (id) JOIN prices @ q ON q.id = s.id",
                "SELECT p.*, s.*, count(*) OVER () FROM sales s JOIN prices @ p ON p.id = s.id",
                "SELECT * EXCLUDE (n) REPLACE (1 AS cents) FROM sales s JOIN prices @ p ON p.id >= s.id",
                "SELECT * EXCLUDE n FROM sales s JOIN prices @ p USING (id)",
                "SELECT max(COLUMNS(*)), coalesce(*COLUMNS(p.*)) FROM sales s JOIN prices @ p ON p.id = s.id GROUP BY ALL",
                "SELECT COLUMNS('.*o.*'), #5 FROM sales s JOIN prices @ p ON p.id = s.id",
                "SELECT * LIKE '%o%' FROM sales s JOIN prices @ p ON p.id = s.id",
                "SELECT p FROM sales s JOIN prices @ p ON p.id = s.id",
                "SELECT * FROM sales s SEMI JOIN prices @ p ON p.id = s.id",
                "SELECT * FROM (sales s JOIN prices @ p USING (id)) AS j",
                "FROM (sales s JOIN prices @ p USING (id))"
            })
    void givesAJoinTheColumnsOfAnOrdinaryOne(String query) {
        assertThat(shop.rows("DESCRIBE " + asOf(query.replace("@", "@ sold"))))
                .isEqualTo(shop.rows("DESCRIBE " + query.replace("@", "")));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            FROM prices @ '1970-01-01' => TIME_NOT_KEPT => reaches from 1970-01-01 00:01:00.000000 to 1970-01-01 00:10:00.000000
            FROM prices AS OF now() => TIME_NOT_KEPT => and not to
            FROM "gappy$changes" FOR SYSTEM_TIME BETWEEN to_timestamp(90) AND to_timestamp(200) => TIME_NOT_KEPT => has a gap
            FROM sales s LEFT JOIN gappy @ sold g ON g.id = s.id => TIME_NOT_KEPT => until 1970-01-01 00:02:30.000000, around 1970-01-01 00:02:00
            FROM sales s JOIN prices @ sold - INTERVAL 1 MINUTE p ON p.id > 9 AND p.id < n => TIME_NOT_KEPT => not back to 1970-01-01 00:00:30
            FROM sales s JOIN prices @ sold + INTERVAL 1 DAY p USING (id) WHERE n = 1 => TIME_NOT_KEPT => has not yet reached 1970-01-02 00:01:30
            SELECT (SELECT v FROM gappy @ sold WHERE id = n) FROM sales => TIME_NOT_KEPT => has a gap
            FROM sales s JOIN gappy @ sold + INTERVAL 1 MINUTE * (2 * (s.id - 1)) * -0.5 g ON g.v = s.id + 99 => TIME_NOT_KEPT => has a gap
            WITH RECURSIVE r(t) AS (SELECT 1 UNION ALL SELECT t + 1 FROM r ASOF JOIN orders ON t >= id WHERE t < 4) FROM r => NOT_SUPPORTED => An ASOF JOIN
            FROM sales s JOIN prices @ sold p ON p.id = s.id AND p.cent = 1 => COLUMN_NOT_FOUND => Table "p" does not have a column named "cent"
            FROM sales s JOIN prices @ sold p ON p.id = id => AMBIGUOUS_NAME => "id"
            FROM prices @ NULL => INVALID_REQUEST => is NULL
            FROM prices @ 'soon' => QUERY_FAILED => "soon"
            FROM prices @ 5 => QUERY_FAILED => INTEGER
            FROM prices AS OF "1970-01-01" => INVALID_REQUEST => must be a constant
            FROM prices FOR SYSTEM_TIME FROM to_timestamp(90) TO to_timestamp(80) => INVALID_REQUEST => ends before it begins
            FROM prices @ => SYNTAX_ERROR => column 34: expected a time
            FROM prices @ to_timestamp(1 2) => SYNTAX_ERROR => column 50: did not expect a number
            FROM prices @ now() WHERE 1 1 => SYNTAX_ERROR => column 49
            FROM prices FOR SYSTEM_TIME now() => SYNTAX_ERROR => expected AS OF
            FROM (FROM prices) @ now() => SYNTAX_ERROR => must follow the name of a stored table
            WITH c AS (FROM prices) FROM c @ now() => SYNTAX_ERROR => must follow the name of a stored table
            WITH c AS (FROM prices) FROM (FROM c AS OF now()) => SYNTAX_ERROR => defined outside its brackets
            FROM sales AS OF now() JOIN prices USING (id) => SYNTAX_ERROR => not clear which tables
            FROM prices AS OF now() WHERE true UNION FROM prices => SYNTAX_ERROR => not clear which tables
            FROM prices @ (SELECT max(sold) FROM sales) => NOT_SUPPORTED => A subquery
            FROM prices @ (FROM sales) => NOT_SUPPORTED => A subquery
            FROM prices @ current_setting('TimeZone') => NOT_SUPPORTED => current_setting
            FROM sales s FULL JOIN prices @ sold USING (id) => NOT_SUPPORTED => cannot be a RIGHT, FULL
            FROM sys.sources AS OF now() => NOT_SUPPORTED => has no history
            FROM "prices$changes" @ now() => NOT_SUPPORTED => does not apply
            FROM sales s JOIN prices @ s.nothing USING (id) => COLUMN_NOT_FOUND => nothing
            FROM "nothing$history" => TABLE_NOT_FOUND => nothing
            """)
    void saysWhatIsWrong(String query, ErrorCode code, String words) {
        StreamhouseException failure = shop.failure(asOf(query));
        assertThat(failure).hasMessageContaining(words);
        assertThat(failure.code()).isEqualTo(code);
    }

    @Test
    void waitsForAJoinedTableWhoseCutIsBehindTheEvents() throws IOException {
        Remembered slow = new Remembered(shop, "shop.slow", 60, 1, "id INTEGER", "v INTEGER")
                .put(60, 2, 1)
                .cut(170);
        HistoryPlan behind = slow.plan();
        HistoryPlan arrived = slow.put(180, 2, 2).cut(600).plan();
        AtomicInteger requests = new AtomicInteger();
        shop.remember(behind.table(), () -> requests.incrementAndGet() <= 2 ? behind : arrived);
        assertThat(shop.rows(asOf("SELECT n, v FROM sales JOIN slow @ sold USING (id) ORDER BY n")))
                .containsExactly("[3, 1]", "[4, 2]");
        requests.set(0);
        try (Export export =
                shop.sql.export(House.SHOP, asOf("FROM sales JOIN slow @ sold USING (id)"), null, new Cancellation())) {
            assertThat(export.rows()).isEqualTo(2);
        }
    }

    @Test
    void showsARetypedColumnInATypeThatHoldsEveryVersion() {
        new Remembered(shop, "shop.retyped", 60, 1, "id INTEGER", "code VARCHAR", "amount DECIMAL(4,2)", "n BIGINT")
                .put(60, 1, "abc", new BigDecimal("1.25"), 1L << 40)
                .retype(100, "id BIGINT", "code SMALLINT", "amount INTEGER", "n INTEGER")
                .put(100, 1L, 3, 1_000_000, 7)
                .cut(600);
        assertThat(shop.rows(
                        asOf("SELECT r.*, typeof(code) FROM sales s JOIN retyped @ sold r USING (id) ORDER BY s.n")))
                .containsExactly("[1, abc, 1.25, 1099511627776, VARCHAR]", "[1, 3, 1000000.00, 7, VARCHAR]");
    }

    /** Pairing each row with each version of its key would take hours. */
    @ParameterizedTest
    @ValueSource(strings = {"ON b.id = e.id", "ON (e.id + 0 = b.id AND true)", "ON b.id = 1", "USING (id)"})
    void doesNotPairARowWithEveryVersionOfItsKey(String condition) throws Exception {
        Generation busy = shop.generation(1, "id INTEGER", "v BIGINT");
        Generation versions = new Generation(0, VersionSchema.of(busy.schema()));
        LakeSnapshot volume = shop.snapshot(
                versions,
                0,
                List.of(shop.file(
                        versions,
                        "SELECT make_timestamp(range), make_timestamp(range + 1), 1, range FROM range(300000)")));
        Remembered.versions(shop, "shop.busy", busy, volume, SECOND);
        assertThat(shop.rows(
                        asOf("SELECT count(*) FROM (SELECT * FROM (SELECT 1 AS id, range AS n FROM range(300000)) e"
                                + " LEFT JOIN busy @ make_timestamp(n) b " + condition + ") WHERE v = n")))
                .containsExactly("[300000]");
    }

    private static String asOf(String query) {
        return query.replace("@", "FOR SYSTEM_TIME AS OF");
    }
}
