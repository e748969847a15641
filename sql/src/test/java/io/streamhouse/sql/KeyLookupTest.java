package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.hot.HotTable;
import java.lang.reflect.InvocationHandler;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyLookupTest extends WithShop {
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            SELECT note FROM orders o WHERE o.ID = 1 + 2 => false => [[3]]
            SELECT note FROM orders o WHERE o.ID = 3 => true => [[3]]
            SELECT note FROM orders WHERE id = 3 AND customer = 0 => true => []
            SELECT note FROM orders WHERE id = 3 LIMIT 0 => true => []
            SELECT note FROM orders WHERE id = 3 QUALIFY count(*) OVER () = 2 => true => []
            SELECT note FROM orders WHERE id = 5 => false => []
            SELECT note FROM orders WHERE id = 4294967299 => false => []
            SELECT count(*) FROM orders WHERE id = 3 OR id = 4 => false => [[2]]
            SELECT count(*) FROM orders o(customer, id) WHERE id = 20 => false => [[2]]
            SELECT (SELECT count(*) FROM orders) FROM orders WHERE id = 3 => false => [[4]]
            WITH c AS (FROM orders) SELECT count(*) FROM (SELECT 3 AS id FROM c) WHERE id = 3 => false => [[4]]
            SELECT note FROM "orders$warm" WHERE id = 2 => false => [[stale]]
            """)
    void isUsedOnlyWhereItGivesTheSameAnswer(String query, boolean used, String rows) {
        assertThat(shop.rows(query)).hasToString(rows);
        assertThat(shop.rows("EXPLAIN " + query).toString().contains("key lookup"))
                .isEqualTo(used);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "*",
                "NOTE, o.Id",
                "note AS n, note, *",
                "* EXCLUDE (note)",
                "* REPLACE (1 AS note)",
                "COLUMNS('no.*')",
                "o.*",
                "o",
                "DISTINCT note",
                "upper(note)",
                "note AS id",
                "#2"
            })
    void aPlainSelectionIsAnsweredAsDuckDbWould(String selection) {
        String query = "SELECT " + selection + " FROM orders o WHERE id = 3";
        try (Answer direct = shop.open(query);
                Answer scanned = shop.open(query + " + 0")) {
            assertThat(direct.result().columns()).isEqualTo(scanned.result().columns());
            assertThat(House.rows(direct.result())).isNotEmpty().isEqualTo(House.rows(scanned.result()));
            assertThat(direct.result().asOf()).isEqualTo(scanned.result().asOf());
        }
    }

    @Test
    void doesNotTrustAVersionThatTheLogCannotYetAccountFor() {
        Generation table = shop.generation(1, "id INTEGER", "v VARCHAR");
        shop.upsert(table, 1, 1, "at the cut");
        shop.upsert(table, 1, 2, "at the cut");
        ReadPlan.Tail cut = new ReadPlan.Tail(table, 0, new TablePoint(table.id(), 2, List.of()), 1);
        shop.upsert(table, 2, 1, "later");
        shop.delete(table, 2, 2);
        HotTable real = shop.hot.table(table);
        HotTable lagging = (HotTable) java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {HotTable.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "endOffset" -> 2L;
                    case "readToEnd" -> InvocationHandler.invokeDefault(proxy, method, arguments);
                    default -> method.invoke(real, arguments);
                });
        for (int id = 1; id <= 2; id++) {
            assertThat(KeyLookup.atCut(lagging, cut, new Object[] {id, null})).isEmpty();
            assertThat(KeyLookup.atCut(real, cut, new Object[] {id, null}).orElseThrow())
                    .containsExactly(new Object[] {id, "at the cut"});
        }
    }
}
