package io.streamhouse.catalog.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every place that stores a catalog must do. */
abstract class StoreContract {
    @TempDir
    Path folder;

    /** The test's catalog. Any that was opened before has been closed. */
    abstract Catalog open(Clock clock);

    /** Runs SQL on the catalog's tables. */
    abstract void run(String script) throws Exception;

    /** Makes every write of a cut fail, or no longer. */
    abstract void refuseCuts(boolean refuse) throws Exception;

    Fixture fixture() {
        return new Fixture(this::open, SourceKind.POSTGRES);
    }

    /** All that is stored. */
    static List<Object> contents(Image image) {
        return List.of(
                image.globals(),
                image.sources(),
                image.tables(),
                image.lakes(),
                image.objects(),
                image.timelines(),
                image.cuts());
    }

    @Test
    void whatWasStoredIsThereAfterARestart() throws Exception {
        List<Object> before;
        try (Fixture shop = fixture()) {
            Table orders = shop.live("orders");
            Table odd = shop.live("nul\0 'ünï' \uD83D\uDE00");
            Table dropped = shop.live("dropped");
            shop.cut(Map.of(orders, 7L, odd, 9L, dropped, 1L));
            shop.tier(orders, Tier.COLD);
            shop.catalog.ingest().dropTable(shop.writer, dropped.id());
            before = contents(shop.catalog.store().image());
        }
        try (Catalog again = open(Clock.systemUTC())) {
            assertThat(contents(again.store().image())).isEqualTo(before);
        }
    }

    @Test
    void notesAreFoundByTheBytesOfTheirPrefixAndGoWithTheirTable() throws Exception {
        try (Fixture shop = fixture()) {
            CatalogStore store = shop.catalog.store();
            long id = shop.live("orders").id();
            store.update(edit -> edit.note(
                    id, Map.of("a/1", "one", "a/é", "two", "a/x", "gone", "A/1", "no", "a1", "no", "a-/", "no")));
            store.update(edit -> edit.note(id, Collections.singletonMap("a/x", null)));
            assertThat(store.notes(id, "a/")).isEqualTo(Map.of("a/1", "one", "a/é", "two"));
            shop.catalog.ingest().dropTable(shop.writer, id);
            assertThat(store.notes(id, "")).isEmpty();
        }
    }

    @Test
    void aWriteThatFailsStoresNoPartOfItselfAndTheNextGoesThrough() throws Exception {
        try (Fixture shop = fixture()) {
            Table orders = shop.live("orders");
            List<Object> before = contents(shop.catalog.store().image());
            refuseCuts(true);
            Fixture.assertFails(ErrorCode.UNAVAILABLE, "cannot be written", () -> shop.cut(Map.of(orders, 5L)));
            shop.catalog.store().update(edit -> {});
            refuseCuts(false);
            assertThat(contents(shop.catalog.store().image())).isEqualTo(before);
            shop.cut(Map.of(orders, 6L));
        }
        try (Fixture again = fixture()) {
            assertThat(again.latest().tables().values())
                    .extracting(TablePoint::offset)
                    .containsExactly(6L);
        }
    }

    @Test
    void anOldFormatIsMigratedAndANewerOneRefused() throws Exception {
        try (InputStream dump = getClass().getResourceAsStream("catalog-format-1.sql")) {
            run(new String(dump.readAllBytes(), UTF_8));
        }
        try (Fixture old = fixture()) {
            assertThat(old.plan(null, null, "orders").get(0).lake().rows()).isEqualTo(2);
            assertThat(old.catalog.store().notes(1, "")).isEmpty();
        }
        run("INSERT INTO migrations VALUES (999)");
        Fixture.assertFails(ErrorCode.FORMAT_TOO_NEW, "999", this::fixture);
    }

    @Test
    void theAuditLogCountsAndOutlastsARestart() throws Exception {
        try (Fixture shop = fixture()) {
            shop.catalog.audit().count(Fixture.ADMIN, "read", "t", null);
            shop.catalog.audit().record(Fixture.ADMIN, "drop", "nul\0");
            shop.catalog.audit().count(Fixture.ADMIN, "read", "t", null);
        }
        try (Fixture again = fixture()) {
            assertThat(again.rows("audit", "action", "object", "count"))
                    .containsSubsequence(List.of("drop", "nul ", 1L), List.of("read", "t", 2L));
        }
    }
}
