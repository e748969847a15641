package io.streamhouse.catalog.service;

import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.service.access.AccessEdits;
import io.streamhouse.catalog.service.access.AccessTables;
import io.streamhouse.catalog.service.access.Accounts;
import io.streamhouse.catalog.service.access.Audit;
import io.streamhouse.catalog.service.access.AuditPlace;
import io.streamhouse.catalog.service.access.Grants;
import io.streamhouse.catalog.service.access.Guard;
import io.streamhouse.catalog.service.access.Policies;
import io.streamhouse.catalog.service.freshness.Freshness;
import io.streamhouse.catalog.service.history.HistoryTables;
import io.streamhouse.catalog.service.history.Timelines;
import io.streamhouse.catalog.service.lease.Lease;
import io.streamhouse.catalog.service.read.Moments;
import io.streamhouse.catalog.service.read.Pins;
import io.streamhouse.catalog.service.read.ReadPlanner;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Seal;
import io.streamhouse.catalog.service.system.SystemTables;
import io.streamhouse.catalog.tiering.TieringCatalog;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** The catalog: one store, and a face for each of its users. */
public final class Catalog implements AutoCloseable {
    private final CatalogStore store;
    private final Vitals vitals;
    private final Flushes flushes = new Flushes();
    private final Pins pins = new Pins();
    private final Costs costs = new Costs();
    private final Moments moments;
    private final Freshness freshness;
    private final SystemTables systemTables;

    private final Clock clock;
    private final Seal seal;
    private final Audit audit;
    private final Guard guard;

    /** With its key beside it. */
    public Catalog(Path file, Clock clock) {
        this(file, file.resolveSibling("secret.key"), clock);
    }

    public Catalog(Path file, Path keyFile, Clock clock) {
        this(
                (seal, consequences) -> CatalogStore.open(file, seal, consequences),
                new AuditPlace.File(file.resolveSibling("audit.db")),
                keyFile,
                clock);
    }

    /** In the database that several servers share, for the one that has won the lease. */
    public Catalog(Lease lease, Path keyFile, Clock clock) {
        this(
                (seal, consequences) -> CatalogStore.open(lease, seal, consequences),
                new AuditPlace.Shared(lease),
                keyFile,
                clock);
    }

    private Catalog(
            BiFunction<Seal, Consumer<Edit>, CatalogStore> open, AuditPlace auditPlace, Path keyFile, Clock clock) {
        this.clock = clock;
        seal = new Seal(keyFile);
        store = open.apply(seal, edit -> {
            Timelines.follow(edit);
            ObjectRules.follow(edit);
            AccessEdits.follow(edit);
        });
        audit = new Audit(auditPlace, clock);
        guard = new Guard(store, clock, audit);
        objects().dropUnfinished();
        vitals = new Vitals(clock);
        moments = new Moments(store, pins, clock, guard::hasShare);
        freshness = new Freshness(store, vitals);
        systemTables = new SystemTables(guard, vitals, freshness, costs);
        AccessTables.register(systemTables, audit);
        HistoryTables.register(systemTables, vitals, costs);
    }

    public CatalogStore store() {
        return store;
    }

    public Vitals vitals() {
        return vitals;
    }

    public Freshness freshness() {
        return freshness;
    }

    public SystemTables systemTables() {
        return systemTables;
    }

    public ReadCatalog reads() {
        return new ReadPlanner(store, guard, vitals, pins, moments, systemTables);
    }

    public Guard guard() {
        return guard;
    }

    public Audit audit() {
        return audit;
    }

    public Seal seal() {
        return seal;
    }

    public Accounts accounts() {
        return new Accounts(store, clock);
    }

    public Grants grants() {
        return new Grants(store);
    }

    public Policies policies() {
        return new Policies(store);
    }

    public Moments moments() {
        return moments;
    }

    public IngestCatalog ingest() {
        return new IngestRules(store, vitals);
    }

    public TieringCatalog tiering() {
        return new TieringRules(store, vitals, flushes, pins, costs);
    }

    public SourceRules sources() {
        return new SourceRules(store, vitals);
    }

    public SchemaRules schemas() {
        return new SchemaRules(store, vitals);
    }

    public ObjectRules objects() {
        return new ObjectRules(store);
    }

    public Notes notes() {
        return new Notes(store, vitals);
    }

    public Erasures erasures() {
        return new Erasures(store);
    }

    public Syncs syncs() {
        return new Syncs(store, vitals, flushes);
    }

    @Override
    public void close() throws SQLException {
        try (store) {
            audit.close();
        }
    }
}
