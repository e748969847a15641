package io.streamhouse.sql;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.lake.LakeScan;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A base for tests that query a small shop. Its orders are 1 to 4: one from the lake, and three that the tail changed. */
abstract class WithShop {
    static House shop;
    static LakeScan.DataFile ordersFile;

    @BeforeAll
    static void openShop(@TempDir Path directory) throws Exception {
        shop = new House(directory, SqlLimits.DEFAULT);
        Generation orders = shop.generation(1, "id INTEGER", "customer INTEGER", "note VARCHAR");
        shop.upsert(orders, 1, 2, 10, "stale");
        shop.upsert(orders, 1, 5, 10, "doomed");
        ordersFile = shop.file(orders, "VALUES (9, 10, 'gone'), (1, 10, '1'), (2, 10, 'stale'), (5, 10, 'doomed')", 0);
        LakeSnapshot lake = shop.snapshot(orders, 2, List.of(ordersFile));
        shop.upsert(orders, 2, 2, 20, "2");
        shop.upsert(orders, 2, 3, 20, "early");
        shop.upsert(orders, 3, 3, 20, "3");
        shop.upsert(orders, 3, 4, 30, "4");
        shop.delete(orders, 3, 5);
        shop.pin("shop.orders", orders, lake, 3_000_000);
        shop.pin("shop.orders$warm", orders, lake, null, 1_000_000);

        Generation customers = shop.generation(1, "id INTEGER", "name VARCHAR");
        shop.upsert(customers, 1, 10, "Ann");
        shop.upsert(customers, 1, 20, "Bo");
        shop.pin("shop.customers", customers, null, 3_000_000);
        shop.pin("other.orders", customers, null, 2_000_000);
    }

    @AfterAll
    static void closeShop() throws SQLException {
        shop.close();
    }
}
