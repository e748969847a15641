package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Generation;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Once a stretch of the log has expired, a query that still succeeds proves that it was not read again. */
class TailsTest extends WithShop {
    @Test
    void readsEachChangeOnceAcrossCutsAndSnapshots() throws Exception {
        Generation table = shop.generation(1, "id INTEGER");
        shop.upsert(table, 1, 1);
        shop.upsert(table, 1, 2);
        shop.pin("shop.t", table, null, 1);
        assertThat(shop.rows("SELECT sum(id) FROM t")).containsExactly("[3]");

        shop.hot.table(table).expireBefore(2);
        shop.upsert(table, 2, 4);
        shop.pin("shop.t", table, shop.snapshot(table, 1, List.of(shop.file(table, "SELECT 1"))), 2);
        assertThat(shop.rows("SELECT sum(id) FROM t")).containsExactly("[7]");
        shop.pin("shop.t", table, null, new TablePoint(table.id(), 1, List.of()), 1);
        assertThat(shop.rows("SELECT sum(id) FROM t")).containsExactly("[1]");
    }

    @Test
    void failsWhenTheLogIsLostAndRecoversWhenTheLakeHasPassedTheGap() throws Exception {
        Generation table = shop.generation(1, "id INTEGER");
        shop.upsert(table, 1, 1);
        shop.upsert(table, 1, 2);
        shop.hot.table(table).expireBefore(1);
        shop.pin("shop.t", table, null, 1);
        assertThat(shop.failure("FROM t").code()).isEqualTo(ErrorCode.UNAVAILABLE);
        shop.pin("shop.t", table, shop.snapshot(table, 1, List.of(shop.file(table, "SELECT 1"))), 1);
        assertThat(shop.rows("SELECT sum(id) FROM t")).containsExactly("[3]");
    }

    @Test
    void goesOnAfterACancelledLoadAndDropsATableOnlyOnceUnused(@TempDir Path spill) throws Exception {
        Generation table = shop.generation(1, "id INTEGER");
        IntStream.range(0, 10).forEach(id -> shop.upsert(table, 1, id));
        ReadPlan.Tail tail = new ReadPlan.Tail(table, 0, new TablePoint(table.id(), 10, List.of()), 1);
        Cancellation cancelled = new Cancellation();
        cancelled.cancel();
        try (Database database = new Database(SqlLimits.DEFAULT, spill, List.of(), 0);
                Connection connection = database.connect()) {
            Tails tails = new Tails(database, shop.hot);
            String query;
            try (Resources resources = new Resources()) {
                assertThatThrownBy(() -> tails.load(tail, null, resources, cancelled))
                        .hasMessageContaining("cancelled");
                query = tails.load(tail, null, resources, new Cancellation())
                        .lastVersions(
                                new OffsetRange(0, 10),
                                StoredRows.selection(tail.generation().schema().columns()));
                tails.passed(table.id(), 11);
                tails.sweep(true);
                try (PreparedStatement count = connection.prepareStatement("SELECT count(*) FROM (" + query + ")");
                        ResultSet rows = count.executeQuery()) {
                    rows.next();
                    assertThat(rows.getInt(1)).isEqualTo(10);
                }
            }
            tails.sweep(false);
            assertThatThrownBy(() -> Database.execute(connection, query)).hasMessageContaining("does not exist");
        }
    }

    @Test
    void concurrentQueriesEachSeeOneWholeCut() throws Exception {
        Generation table = shop.generation(1, "id INTEGER", "balance INTEGER");
        shop.upsert(table, 1, 0, 0);
        shop.upsert(table, 1, 1, 0);
        shop.pin("shop.bank", table, null, 1);
        AtomicInteger transfers = new AtomicInteger();
        Callable<List<String>> transferAndRead = () -> {
            synchronized (transfers) {
                int amount = transfers.incrementAndGet();
                shop.upsert(table, amount, 0, amount);
                shop.upsert(table, amount, 1, -amount);
                shop.pin("shop.bank", table, null, amount);
            }
            return shop.rows("SELECT count(*), sum(balance) FROM bank");
        };
        ExecutorService clients = Executors.newFixedThreadPool(12);
        try {
            for (Future<List<String>> answer : clients.invokeAll(Collections.nCopies(200, transferAndRead))) {
                assertThat(answer.get()).containsExactly("[2, 0]");
            }
        } finally {
            clients.shutdownNow();
        }
    }
}
