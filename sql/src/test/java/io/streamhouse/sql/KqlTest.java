package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.sql.live.Subscription;
import io.streamhouse.sql.live.Update;
import io.streamhouse.sql.syntax.Language;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KqlTest extends WithShop {
    private static final String LETS = "let T = datatable(k: string, n: long) ['a', 3, 'b', 1, 'a', 2, '', long(null)];"
            + " let U = datatable(k: string, n: real) ['a', 0.5, 'c', 1.5];\n";

    @BeforeAll
    static void addEvents() {
        Generation events = shop.generation(
                1,
                "id BIGINT",
                "at TIMESTAMPTZ",
                "who VARCHAR",
                "day DATE",
                "tags VARCHAR[]",
                "x$ SMALLINT",
                "took TIME");
        shop.upsert(events, 1, 1L, 3_600_000_000L, "ann", 1, List.of("x", "y"), 7, 1_000_000L);
        shop.upsert(events, 1, 2L, 3_660_000_000L, "", null, List.of(), null, null);
        shop.upsert(events, 1, 3L, 7_200_000_000L, null, null, null, null, null);
        shop.pin("shop.events", events, null, 3_000_000);
    }

    /** The names, then the rows. */
    private static String run(String query) {
        try (Answer answer = shop.open(Language.KQL.statement(query))) {
            return answer.result().columns().stream().map(Result.Field::name).collect(Collectors.joining(" ")) + ": "
                    + String.join("", House.rows(answer.result()));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '§', textBlock = """
            orders | where customer > 10 | project id, note | sort by id asc => id note: [2, 2][3, 3][4, 4]
            shop.['orders$warm'] | count => Count: [3]
            database('other').orders | top 1 by name => id name: [20, Bo]
            orders | lookup customers on $left.customer == $right.id | sort by id | take 2 | project-away note => id customer name: [4, 30, ][3, 20, Bo]
            events | where id == 1 => id at who day tags x$ took: [1, 1970-01-01T01:00:00Z, ann, 1970-01-02T00:00:00Z, [x, y], 7, 00:00:01]
            events | summarize count() by who | sort by who => who count_: [ann, 1][, 2]
            events | where who != 'ann' and not(who == 'bo') and who == '' and who !in ('cy') and who !has 'a' and who contains '' | count => Count: [2]
            events | where at between (datetime(1970-01-01 01:01) .. 1h) | summarize min(id) by bin(at, 1d) => at min_id: [1970-01-01T00:00:00Z, 2]
            events | mv-expand tags to typeof(string) | sort by id asc, tags asc | project id, tags => id tags: [1, x][1, y][3, ]
            T | extend n = n * 2, n + 1, a = 1, b = a + 1 | take 1 => k n Column1 a b: [a, 6, 4, 1, 2]
            T | project N = n, n, ['a b'] = k | project-rename m = N | project-reorder a*, n | take 1 => a b n m: [a, 3, 3]
            T | extend x10 = 1, x9 = 2 | project-keep x*, k | project-reorder x* granny-asc | take 0 => x9 x10 k:
            T | sort by n | project n => n: [3][2][1][null]
            T | sort by n asc | project k | take 2 => k: [][b]
            T | top 3 by n asc nulls last | where n > 1 | project n => n: [2][3]
            T | summarize s = sum(n), count() by k | top 2 by s | project count_ => count_: [2][1]
            events | extend m = -id | top 2 by m | project who => who: [ann][]
            events | summarize count() by day | sort by count_ => day count_: [null, 2][1970-01-02T00:00:00Z, 1]
            events | summarize n = count() | sort by n | extend n + 1 => n Column1: [3, 4]
            events | summarize count() by id, again = id | top 1 by id asc => id again count_: [1, 1, 1]
            T | summarize round(avg(n), 1), tostring(count()) | project avg_n, count_ => avg_n count_: [2.0, 4]
            T | distinct k => k: [a][b][]
            T | summarize count(), sum(n), avg(n), dcount(k), countif(n > 1), make_list(n), make_set(k), percentiles(n, 50, 99.9) => count_ sum_n avg_n dcount_k countif_ list_n set_k percentile_n_50 percentile_n_99_9: [4, 6, 2.0, 3, 2, [3, 1, 2], [, a, b], 2, 3]
            T | where n > 9 | summarize count(), sum(n), avg(n), max(k), min(n), make_list(n), stdev(n) => count_ sum_n avg_n max_k min_n list_n stdev_n: [0, 0, NaN, , null, [], 0.0]
            T | summarize sum(n) / count(), arg_min(n, *) by k | take 2 => k Column1 n: [a, 2, 2][b, 1, 1]
            T | sort by n asc | summarize make_list(n), sum(prev(n)) => list_n sum_: [[1, 2, 3], 3]
            T | join U on k => k n k1 n1: [a, 3, a, 0.5]
            T | take 1 | union withsource=origin U | sort by origin, k => origin k n_long n_real: [union_arg0, a, 3, null][U, c, null, 1.5][U, a, null, 0.5]
            union kind=inner T, U | summarize dcount(k) => dcount_k: [4]
            T | where k in (U) and n < toscalar(T | summarize max(n)) or k has_any ((U | where n > 9)) => k n: [a, 2]
            T | sort by k asc, n asc | extend r = row_number(1, prev(k) != k), row_cumsum(n), next(k), row_rank_min(k), row_rank_dense(k) | project-away k, n => r Column1 Column2 Column3 Column4: [1, 0, a, 1, 1][1, 2, a, 2, 2][2, 5, b, 2, 2][1, 6, , 4, 3]
            T | serialize | where n < prev(n) => k n: [b, 1]
            range x from 5 to 0 step -2 => x: [5][3][1]
            range x from 1 to toscalar(T | count) step 2 => x: [1][3]
            range x from 1 to 2000 step 1 | summarize by b = bin(rand() * 10, 5) | sort by b => b: [5.0][0.0]
            print a = dynamic([1, 2]), b = dynamic({"x": 1}) | mv-expand with_itemindex=i a, b => a b i: [1, {x=1}, 0][2, null, 1]
            print a = dynamic([4, 9, 7]) | mv-apply a to typeof(long) on (top 2 by a | summarize sum(a)) => a sum_a: [[4, 9, 7], 16]
            datatable(s: string) ['u=a.b n=4;', 'u=c n=x;'] | parse s with 'u=' u ' n=' n: long ';' | project-away s => u n: [a.b, 4][, null]
            datatable(s: string) ['u=c n=x;'] | parse kind=relaxed s with 'u=' u ' n=' n: long ';' | project-away s => u n: [c, null]
            datatable(s: string) ['(a) b', 'no'] | parse-where s with * ') ' rest => s rest: [(a) b, b]
            T | make-series count(), top = max(n) default=long(null) on n from 0 to 5 step 2 by k | sort by k asc => k count_ top n: [a, [0, 2, 0], [null, 3, null], [0, 2, 4]][b, [1, 0, 0], [1, null, null], [0, 2, 4]]
            events | make-series count() on at step 30m => count_ at: [[2, 0, 1], [1970-01-01T01:00:00.0000000Z, 1970-01-01T01:30:00.0000000Z, 1970-01-01T02:00:00.0000000Z]]
            let over = (R: (n: long), least: long = 2) { R | where n > least }; let twice = (x: long) { x * 2 }; T | invoke over() | project twice(n) => Column1: [6]
            let m = materialize(range x from 1 to 3 step 1 | extend r = rand()); m | join m on r | count => Count: [3]
            U | getschema | project ColumnName, ColumnType | render table => ColumnName ColumnType: [k, string][n, real]
            print s = 'a,b', j = '[1, 2]' | mv-expand split(s, ','), parse_json(j) => s j: [a, 1][b, 2]
            events | extend x = 1.26 | extend round(x, 1) | summarize max(x) by startofday(at) => at max_x: [1970-01-01T00:00:00Z, 1.3]
            datatable(s: string) ['n: 4 x: .5', 'n:4 x:1y'] | parse s with 'n:' n: int ' x:' x: real | project-away s => n x: [4, 0.5][null, null]
            datatable(s: string) ['(a)b)', '(a)b'] | parse s with '(' whole ')' | parse s with '(' part ')' * | project-away s => whole part: [a)b, a][, a]
            T | join kind=leftsemi (T | where k == '') on n => k n: [, null]
            datatable(d: dynamic) [dynamic(2), dynamic(null), dynamic('x')] | summarize maxif(d, d != 'x') => maxif_d: [2.0]
            print 1, x = 2, 'a' 'b' => print_0 x print_2: [1, 2, ab]
            """)
    void operatorsGiveKustosNamesAndRows(String query, String expected) {
        assertThat(run(LETS + query).strip()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '§', textBlock = """
            T | where n > => SYNTAX_ERROR => line 2, column 14: did not expect the end of the query
            T | where k == 'a => SYNTAX_ERROR => line 2, column 16: this string is never closed
            print datetime(2031-02-30) => SYNTAX_ERROR => line 2, column 7: this is not a literal of the type datetime
            T | project K => COLUMN_NOT_FOUND => line 2, column 13: there is no column K
            T | join nowhere on k => TABLE_NOT_FOUND => line 2, column 10
            T | top-nested 2 of k by count() => NOT_SUPPORTED => line 2, column 5: the operator top-nested is not supported
            T | extend geo_distance_2points(1, 2, 3, 4) => NOT_SUPPORTED => line 2, column 12: the function geo_distance_2points is not supported
            print read_text('/etc/passwd') => NOT_SUPPORTED => the function read_text is not supported
            externaldata(a: string) ['x'] => NOT_SUPPORTED => externaldata is not supported
            .show tables => NOT_SUPPORTED => a management command is not supported
            T | join kind=cross U on k => NOT_SUPPORTED => kind=cross is not supported
            union T, U* => NOT_SUPPORTED => line 2, column 11: a wildcard in union is not supported
            T | where k == 1 => QUERY_FAILED => line 2, column 13: the types string and long do not go together
            T | extend k + 1 => QUERY_FAILED => line 2, column 14: + cannot take (string, long)
            T | summarize n + count() => QUERY_FAILED => line 2, column 15: n is neither a key nor inside an aggregate
            print d = dynamic({"at": "2031-05-06"}) | summarize max(d.at) => QUERY_FAILED => a dynamic value that is no number
            orders | extend prev(id) => QUERY_FAILED => a row function needs rows that have an order
            T | project a = 1, a = 2 => AMBIGUOUS_NAME => line 2, column 20: two columns are named a
            T | make-series count() on n from 0 to 9000000 step 1 => QUERY_FAILED => more than 1048576 elements
            """)
    void mistakesAreNamedAndPlaced(String query, ErrorCode code, String message) {
        refused(LETS + query, code, message);
    }

    private static void refused(String query, ErrorCode code, String message) {
        assertThatThrownBy(() -> run(query))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        StreamhouseException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }

    @Test
    void nestingAndExpansionAreBounded() {
        refused("print " + "(".repeat(100_000), ErrorCode.REQUEST_TOO_LARGE, "brackets nest");
        refused("let a = 1;" + "let a = a + a;".repeat(60) + "print a", ErrorCode.REQUEST_TOO_LARGE, "expands to");
        refused("let a = print 1;" + "let a = union a, a;".repeat(60) + "a", ErrorCode.REQUEST_TOO_LARGE, "expands to");
        refused(
                "let f = () { 1 };" + ("let f = () { let a = f(); f()" + " ".repeat(2_000) + "};").repeat(60)
                        + "print f()",
                ErrorCode.REQUEST_TOO_LARGE,
                "too many steps");
        refused(
                "let f = () { 1 };" + "let f = () { f() };".repeat(150) + "print f()",
                ErrorCode.REQUEST_TOO_LARGE,
                "nest more than");
        assertThat(run("print x = " + "bin(".repeat(20) + "7" + ", 2)".repeat(20)))
                .isEqualTo("x: [6]");
        assertThat(run("print x = 0" + " | extend x = x + 1".repeat(40))).isEqualTo("x: [40]");
    }

    @Test
    void aQueryForOneKeyIsALookup() {
        assertThat(run("EXPLAIN orders | where id == 3 | project note"))
                .contains("key lookup: 1 row", "runs as: SELECT \"note\" FROM \"orders\" WHERE");
        assertThat(run("orders | where id == 3 | project text = note")).isEqualTo("text: [3]");
        assertThat(run("DESCRIBE print t = 1s")).contains("[t, TIMESPAN, false]");
    }

    @Test
    void aSubscriptionFollowsItsTable() {
        Generation beats = shop.generation(1, "id INTEGER");
        shop.pin("shop.beats", beats, null, 1);
        String statement = Language.KQL.statement("subscribe beats | summarize t = count() * 1s every '50ms';");
        try (Answer answer = shop.sql.execute(House.SHOP, statement, null, new Cancellation(), true)) {
            Subscription live = answer.subscription();
            assertThat(((Update.Whole) live.next(Arrays::toString, Duration.ofMinutes(1))).rows())
                    .containsExactly("[00:00:00]");
            shop.upsert(beats, 2, 1);
            shop.pin("shop.beats", beats, null, 2);
            assertThat(((Update.Difference) live.next(Arrays::toString, Duration.ofMinutes(1))).added())
                    .containsExactly("[00:00:01]");
        }
    }
}
