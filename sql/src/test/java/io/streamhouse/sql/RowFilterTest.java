package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.sql.syntax.Statement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowFilterTest extends WithShop {
    /** A few of DuckDB's batches. After more it tries the parts of a condition in other orders. */
    private static final int SHOWN = 4 * 2_048;

    private static Generation staff;

    @BeforeAll
    static void hideTheLastRow() throws Exception {
        staff = shop.generation(
                1,
                "id INTEGER",
                "pay INTEGER",
                "team VARCHAR",
                "badge UUID",
                "grade SMALLINT",
                "hired DATE",
                "seen TIMESTAMPTZ",
                "bonus DECIMAL(4,2)",
                "tags INTEGER[]",
                "photo BLOB");
        String rows = ("SELECT i, if(i < %s, 1, 99), if(i < %1$s, 'a', 'b'), '0f8fad5b-d9cb-469f-a165-70867728950e',"
                        + " NULL, NULL, NULL, NULL, NULL, NULL FROM range(%1$s + 1) t(i)")
                .formatted(SHOWN);
        shop.pin("shop.staff", staff, shop.snapshot(staff, 0, List.of(shop.file(staff, rows))), 1);
        Policy.Filter filter = new Policy.Filter("upper(lower(team)) LIKE '%A%' OR id = 4", Map.of("id", 1, "team", 3));
        shop.policy = new Policy("ann", Set.of(), List.of(filter), Map.of());
    }

    @Test
    void whetherAQueryFailsDoesNotDependOnAHiddenRow() {
        // Rows so wide that the first are sent before the last is read.
        String wide = "SELECT " + "id, ".repeat(300);
        try (Answer answer = shop.open(wide + "id FROM staff WHERE pay < 50 OR (pay > 90 AND badge = 'x')")) {
            int rows = 0;
            while (answer.result().next() != null) {
                rows++;
            }
            assertThat(rows).isEqualTo(SHOWN);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '§', textBlock = """
            team IN ('', 'x') AND grade > 40000 AND grade <> '-9999' AND id = '123456789' => true
            badge = '0f8fad5b-d9cb-469f-A165-70867728950e' OR bonus BETWEEN '-99.99' AND '0.5' => true
            hired = '2032-02-29' OR seen IN ('0001-01-01', '2031-05-06 07:08:09', '2031-05-06T23:59:59.999999-11:30') => true
            grade = '40000' => false
            badge IN ('0f8fad5b-d9cb-469f-a165-70867728950e', '') => false
            bonus = '100' => false
            bonus = '99.999' => false
            hired = '2031-02-29' => false
            seen < '2031-05-06 25:00:00' => false
            tags = '[x]' => false
            photo = 'é' => false
            """)
    void aStringIsHarmlessOnlyIfItsCastCannotFail(String condition, boolean harmless) throws SQLException {
        QueryTree tree =
                QueryTree.parse(Calculator.database(), new Statement.Query("FROM staff WHERE " + condition, 1, 1));
        assertThat(HarmlessConditions.in(tree, staff.schema())).isEqualTo(harmless);
    }
}
