package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.sql.RowCondition.Outcome;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Parser;
import io.streamhouse.sql.syntax.Statement;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowConditionTest {
    private static final List<Column> COLUMNS = List.of(
            new Column(1, "Host", Primitive.VARCHAR),
            new Column(2, "cpu", new DataType.Decimal(4, 1)),
            new Column(3, "c0", new DataType.ListOf(Primitive.DATE)));

    @TempDir
    Path scratch;

    private static Statement.Query condition(String text) {
        return ((Command.CreateReflex) Parser.parse("CREATE REFLEX r ON t WHEN " + text + " THEN WEBHOOK 'u'")
                        .get(0))
                .clauses()
                .condition();
    }

    @Test
    void judgesEachRowAndSetsApartThoseThatFail() {
        Statement.Query text = condition("CASE WHEN t.cpu > 90 THEN host.lower() LIKE 'a%' ELSE host::INT > 5 END");
        List<Column> used = RowCondition.check(text, "t", COLUMNS, scratch);
        assertThat(used).isEqualTo(COLUMNS.subList(0, 2));
        List<Object[]> rows = List.of(
                new Object[] {"Ab", new BigDecimal("90.1"), "passed on"},
                new Object[] {"Ab", new BigDecimal("90.0"), null},
                new Object[] {"3", null, null},
                new Object[] {null, null, null});
        try (RowCondition condition = new RowCondition(text.text(), "t", used, scratch)) {
            assertThat(condition.test(rows))
                    .containsExactly(Outcome.TRUE, Outcome.FAILED, Outcome.FALSE, Outcome.FALSE);
            assertThat(condition.test(Collections.nCopies(5_000, rows.get(0))))
                    .hasSize(5_000)
                    .containsOnly(Outcome.TRUE);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "true",
                "c0[1] = DATE '1970-01-02'",
                "current_date > c0[1]",
                "host IN ('a', 'b')",
                "host.upper() = 'A'",
                "substring(host FROM 1 FOR 1) = 'a'"
            })
    void holds(String text) {
        List<Column> used = RowCondition.check(condition(text), "t", COLUMNS, scratch);
        Object[] row = {"a", null, List.of(1)};
        try (RowCondition condition = new RowCondition(text, "t", used, scratch)) {
            assertThat(condition.test(List.<Object[]>of(
                            used.stream().map(column -> row[column.id() - 1]).toArray())))
                    .containsExactly(Outcome.TRUE);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            cpu + 1                        | must be true or false
            cpux > 1                       | cpux
            cpu > (SELECT 1)               | subquery
            cpu > avg(cpu) OVER ()         | window
            unnest([true, false])          | unnest
            count(*) > 1                   | aggregate
            avg(cpu) > 1                   | aggregate
            random() > 0.5                 | random()
            current_setting('threads') > 1 | not available
            cpu > > 1                      | line 1, column 33
            true, false                    | must be true or false
            """)
    void refuses(String text, String words) {
        assertThatThrownBy(() -> RowCondition.check(condition(text), "t", COLUMNS, scratch))
                .isInstanceOf(StreamhouseException.class)
                .hasMessageContaining(words);
    }
}
