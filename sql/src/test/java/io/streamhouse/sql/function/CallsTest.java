package io.streamhouse.sql.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Dialect;
import io.streamhouse.sql.syntax.FunctionBody;
import io.streamhouse.sql.syntax.Parser;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CallsTest {
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '^', textBlock = """
            SELECT F(a, g(b, c)) + 1 FROM t => SELECT <a;g(b, c)> + 1 FROM t
            SELECT f(f(1)), f() x, f(2) FROM t => SELECT <<1>> AS `f` , <> x, <2> AS `f`  FROM t
            SELECT 'f(1)', `f(1)`, x.f(1), app.f(1) y -- f(1) => SELECT 'f(1)', `f(1)`, x.f(1), <1> y -- f(1)
            WITH f(a) AS (SELECT 1) FROM f, (VALUES (f(1))) AS f(b) => WITH f(a) AS (SELECT 1) FROM f, (VALUES (<1>)) AS f(b)
            SELECT DISTINCT a FROM t f(a) JOIN u ON f(a) => SELECT DISTINCT a FROM t f(a) JOIN u ON <a>
            SELECT extract(DAY FROM f(1)), 1 IS DISTINCT FROM f(2) => SELECT extract(DAY FROM <1>), 1 IS DISTINCT FROM <2>
            FROM t MATCH_RECOGNIZE (PATTERN (f (b)) DEFINE b AS f(b.x)) => FROM t MATCH_RECOGNIZE (PATTERN (f (b)) DEFINE b AS <b.x>)
            SELECT f(1 => SELECT f(1
            """)
    void onlyCallsAreReplaced(String query, String expected) {
        assertThat(Calls.replace(
                        query,
                        Dialect.FLINK,
                        name -> name.table().equalsIgnoreCase("f") && !"x".equals(name.schema())
                                ? arguments -> "<" + String.join(";", arguments) + ">"
                                : null))
                .isEqualTo(expected);
    }

    @Test
    void onlyParametersAreReplacedAndNeverInsideArguments() {
        Macro macro = macro("f(day INT, date DATE) RETURNS INT AS extract(day FROM date + INTERVAL '1' DAY) * day"
                + " + day(DATE '2031-01-01'::date)");
        assertThat(macro.call(List.of("date + 1", "day")))
                .isEqualTo(
                        "CAST((extract(day FROM CAST((day) AS DATE) + INTERVAL '1' DAY) * CAST((date + 1) AS INTEGER)"
                                + " + day(DATE '2031-01-01'::date)) AS INTEGER)");
        assertThatThrownBy(() -> macro.call(List.of("1"))).hasMessage("The function f takes 2 arguments, not 1");
    }

    @Test
    void callsThatDoubleAtEachLevelAreRefused() {
        Macro twice = macro("f(x INT) RETURNS INT RETURN x + x");
        for (int depth : List.of(40, 5000)) {
            assertThatThrownBy(() ->
                            Calls.replace("f(".repeat(depth) + "1" + ")".repeat(depth), Dialect.DUCKDB, name -> twice))
                    .hasMessageContaining("more than");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(SELECT 1)",
                "x IN (FROM t)",
                "list_apply(l, x -> x + a)",
                "[x + a FOR x IN l]",
                "list_apply(l, lambda x: a)"
            })
    void aBodyBindsNoNames(String body) {
        assertThatThrownBy(() -> Macro.requireClosed(body)).hasMessageStartingWith("A function's body cannot have");
    }

    private static Macro macro(String definition) {
        Command.CreateFunction create = (Command.CreateFunction)
                Parser.parse("CREATE FUNCTION " + definition).get(0);
        return new Macro("f", (FunctionBody.Sql) create.body(), Dialect.DUCKDB, DataType::sql);
    }
}
