package io.streamhouse.catalog.service;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** SYNC: waits until a tier has all that the source had committed when it was called. */
public final class Syncs {
    /** Long enough to sit out a restart of the source. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final long CHECK_MILLIS = 100;

    private final CatalogStore store;
    private final Vitals vitals;
    private final Flushes flushes;

    Syncs(CatalogStore store, Vitals vitals, Flushes flushes) {
        this.store = store;
        this.vitals = vitals;
        this.flushes = flushes;
    }

    /**
     * Returns the source's tables.
     *
     * @param checkCancelled called now and then, to throw if the caller has gone
     */
    public List<Table> sync(Principal principal, String name, Tier tier, Runnable checkCancelled) {
        SourceRecord source = ask(principal, name);
        Image image = waitUntil(seen -> arrived(seen, source, true), checkCancelled);
        if (tier != Tier.HOT) {
            image = flush(source, new Flushes.Flush(image.cut(source.id()).cut(), tier), checkCancelled);
        }
        return image.tablesOf(source.id()).stream().map(TableRecord::table).toList();
    }

    /** The same for one table's warm tier. It neither waits for the source's other tables nor hurries them. */
    public void syncTable(Principal principal, Table table, Runnable checkCancelled) {
        SourceRecord source = ask(
                principal,
                store.decide(edit -> edit.before()
                        .sourceOf(SourceRules.require(edit.before(), table).table())
                        .name()));
        Cut cut = waitUntil(
                        seen -> arrived(seen, source, false)
                                && seen.tablesOf(source.id()).stream()
                                        .noneMatch(each -> each.table().id() == table.id()
                                                && each.table().state() == Table.State.COPYING),
                        checkCancelled)
                .cut(source.id())
                .cut();
        flush(source, Flushes.Flush.of(cut, table, Tier.WARM), checkCancelled);
    }

    /** Brings one table's cold tier and history to the latest cut, whether or not its source runs. */
    public void flushCold(Table table, Runnable checkCancelled) {
        Image image = store.image();
        SourceRecord source = image.sourceOf(SourceRules.require(image, table).table());
        flush(source, Flushes.Flush.of(image.cut(source.id()).cut(), table, Tier.COLD), checkCancelled);
    }

    private Image flush(SourceRecord source, Flushes.Flush flush, Runnable checkCancelled) {
        flushes.add(flush);
        try {
            store.update(Edit::urgent);
            return waitUntil(seen -> flushed(seen, source, flush), checkCancelled);
        } finally {
            flushes.remove(flush);
        }
    }

    /** The catalog once its cut has all that the source had committed. It does not wait for tables being copied. */
    public Image catchUp(Principal principal, String name, Runnable checkCancelled) {
        SourceRecord source = ask(principal, name);
        return waitUntil(seen -> arrived(seen, source, false), checkCancelled);
    }

    private SourceRecord ask(Principal principal, String name) {
        return store.decide(edit -> {
            SourceRecord next =
                    SourceRules.require(edit.before(), principal, name).withNextSync();
            requireRunning(next, name);
            edit.put(next);
            return next;
        });
    }

    /** Has a table copied again, and returns it, unless it has gone, once that has been done or refused. */
    public List<Table> recopy(Principal principal, Table table, Runnable checkCancelled) {
        String source = store.decide(edit -> {
            edit.put(SourceRules.require(edit.before(), table).withRecopy());
            SourceRecord owner = edit.before().sourceOf(table);
            requireRunning(owner, owner.name());
            return owner.name();
        });
        return sync(principal, source, Tier.HOT, checkCancelled).stream()
                .filter(each -> each.id() == table.id())
                .toList();
    }

    private Image waitUntil(Predicate<Image> condition, Runnable checkCancelled) {
        while (true) {
            Image image = store.await(condition, CHECK_MILLIS);
            if (condition.test(image)) {
                return image;
            }
            checkCancelled.run();
        }
    }

    private boolean arrived(Image image, SourceRecord asked, boolean withCopies) {
        requireRunning(image.sources().get(asked.id()), asked.name());
        if (image.cut(asked.id()).synced() >= asked.sync()
                && image.tablesOf(asked.id()).stream()
                        .noneMatch(each ->
                                withCopies && (each.recopy() || each.table().state() == Table.State.COPYING))) {
            return true;
        }
        String error = vitals.lastingError(asked.id(), PATIENCE);
        if (error != null) {
            throw new StreamhouseException(
                    ErrorCode.SOURCE_FAILING,
                    "Source " + asked.name() + " is failing: " + error,
                    "Streamhouse keeps trying, and nothing is lost. sys.sources shows its state.");
        }
        return false;
    }

    private boolean flushed(Image image, SourceRecord source, Flushes.Flush flush) {
        List<Table> behind = image.tablesOf(source.id()).stream()
                .map(TableRecord::table)
                .filter(table -> !flush.lakesBehind(image, table).isEmpty())
                .toList();
        if (!behind.isEmpty() && image.globals().tieringPaused()) {
            throw new StreamhouseException(
                    ErrorCode.TIERING_PAUSED,
                    "Tiering is paused, so the " + flush.tier().sql() + " tier cannot catch up",
                    "Run ALTER TIERING RESUME.");
        }
        for (Table table : behind) {
            String error = flush.lakesBehind(image, table).stream()
                    .map(id -> vitals.lastingError(id, PATIENCE))
                    .filter(Objects::nonNull)
                    .findAny()
                    .orElse(null);
            if (error != null) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "The lake table of " + table.name() + " cannot be written: " + error,
                        "Streamhouse keeps trying, and the hot tier still has every change.");
            }
        }
        return behind.isEmpty();
    }

    private static void requireRunning(@Nullable SourceRecord source, String name) {
        if (source == null || source.goal() == SourceRecord.Goal.DROPPED) {
            throw new StreamhouseException(
                    ErrorCode.SOURCE_NOT_FOUND,
                    "Source " + name + " has been dropped",
                    "There is nothing to wait for.");
        }
        if (source.goal() == SourceRecord.Goal.PAUSED) {
            throw new StreamhouseException(
                    ErrorCode.SOURCE_PAUSED, "Source " + name + " is paused", "Run ALTER SOURCE " + name + " RESUME.");
        }
    }
}
