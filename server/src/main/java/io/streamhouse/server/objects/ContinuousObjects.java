package io.streamhouse.server.objects;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Dependencies;
import io.streamhouse.catalog.service.Draft;
import io.streamhouse.catalog.service.ObjectRules;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.ContinuousObject.Kind;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.server.tables.KeptTables;
import io.streamhouse.sql.Cancellation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The door to continuous objects. It changes the catalog, and the reconciler does the rest. Safe to share between threads. */
public final class ContinuousObjects {
    private final Catalog catalog;
    private final ObjectRules rules;
    private final KeptTables tables;
    private final ObjectJobs jobs;

    public ContinuousObjects(Catalog catalog, KeptTables tables, ObjectJobs jobs) {
        this.catalog = catalog;
        this.tables = tables;
        this.jobs = jobs;
        rules = catalog.objects();
        ObjectTables.register(catalog);
    }

    /** Objects of a kind without a factory have no job. */
    public void register(Kind kind, JobFactory factory) {
        jobs.register(kind, factory);
    }

    /** For an object that keeps no table. */
    public ContinuousObject create(Session session, Draft draft, Cancellation cancellation) {
        if (draft.kind().keepsTarget()) {
            throw new IllegalArgumentException("a " + draft.kind().words() + " is created with its table");
        }
        cancellation.check();
        requireCreate(session, draft.everyWorkspace());
        return recorded(session, "create", rules.create(session.principal(), draft));
    }

    /** Refuses a principal that may not create objects that keep no table. For callers that have work to do before {@link #create}. */
    public void requireCreate(Session session, boolean everyWorkspace) {
        Rights rights = catalog.guard().rights(session.principal());
        if (everyWorkspace) {
            catalog.guard().requireAdministrator(rights, "create what every workspace has");
        }
        catalog.guard().requireOnWorkspace(rights, Privilege.CREATE);
    }

    private ContinuousObject recorded(Session session, String verb, ContinuousObject object) {
        catalog.audit().record(session.principal(), verb + " " + object.kind().words(), object.fullName());
        return object;
    }

    /** Creates an object and, with {@code makeTable}, the native table that it keeps: after a crash there are both or neither. */
    public ContinuousObject createWithTable(
            Session session,
            TableReference reference,
            Kind kind,
            int format,
            Object definition,
            Set<Long> reads,
            Consumer<TableName> makeTable,
            Cancellation cancellation) {
        return tables.withFreeName(session, reference, cancellation, name -> {
            ContinuousObject begun = rules.create(
                    session.principal(), new Draft(kind, name.schema(), name.table(), format, definition, reads));
            try {
                makeTable.accept(name);
                return recorded(session, "create", rules.finish(begun));
            } catch (RuntimeException e) {
                ObjectRules.tableMadeFor(image(), begun).ifPresent(table -> {
                    dropDependents(Set.of(table.id()), new Cancellation());
                    tables.drop(table, new Cancellation());
                });
                rules.drop(begun);
                throw e;
            }
        });
    }

    /** The name of one that keeps a table is looked up like a table's. */
    public Optional<ContinuousObject> find(Session session, Kind kind, @Nullable String schema, String name) {
        String within = schema == null && kind.keepsTarget() ? session.schema() : schema;
        Rights rights = catalog.guard().rights(session.principal());
        Optional<ContinuousObject> found = rules.find(session.principal().workspace(), kind, within, name);
        found.filter(object -> !rights.sees(object))
                .ifPresent(hidden -> catalog.guard().noteHidden(session.principal(), hidden.fullName()));
        return found.filter(rights::sees);
    }

    public ContinuousObject require(Session session, Kind kind, @Nullable String schema, String name) {
        return find(session, kind, schema, name).orElseThrow(() -> {
            String wanted = new TableReference(schema, name).toString();
            List<String> names = rules.all(session.principal().workspace(), kind).stream()
                    .filter(catalog.guard().rights(session.principal())::sees)
                    .map(ContinuousObject::fullName)
                    .toList();
            return new StreamhouseException(
                    kind.keepsTarget() ? ErrorCode.TABLE_NOT_FOUND : ErrorCode.NOT_FOUND,
                    "There is no " + kind.words() + " " + wanted,
                    Spelling.suggest(wanted, names, "sys.objects lists those that there are."));
        });
    }

    public void drop(
            Session session,
            Kind kind,
            @Nullable String schema,
            String name,
            boolean ifExists,
            boolean cascade,
            Cancellation cancellation) {
        if (!ifExists || find(session, kind, schema, name).isPresent()) {
            drop(session, require(session, kind, schema, name), cascade, cancellation);
        }
    }

    public void drop(Session session, ContinuousObject object, boolean cascade, Cancellation cancellation) {
        catalog.guard().requireManages(catalog.guard().rights(session.principal()), object);
        Set<Long> ids = object.kind().keepsTarget() ? Set.of(object.id(), object.target()) : Set.of(object.id());
        clear(ids, "The " + object, cascade, cancellation);
        remove(object, cancellation);
        recorded(session, "drop", object);
    }

    /** Runs a DROP of these tables or objects, once nothing needs them. */
    public void dropping(
            Session session, Set<Long> ids, String what, boolean cascade, Cancellation cancellation, Runnable drop) {
        clear(ids, what, cascade, cancellation);
        drop.run();
    }

    /** Refuses if anything needs these tables or objects, or with {@code cascade} drops it. */
    void clear(Set<Long> ids, String what, boolean cascade, Cancellation cancellation) {
        if (cascade) {
            dropDependents(ids, cancellation);
        } else {
            Dependencies.requireUnused(image(), ids, what);
        }
    }

    /** One at a time, each before what it needs, so a crash leaves none without its inputs. */
    private void dropDependents(Set<Long> ids, Cancellation cancellation) {
        Dependencies.dependents(image(), ids).forEach(object -> remove(object, cancellation));
    }

    private void remove(ContinuousObject object, Cancellation cancellation) {
        if (object.kind().keepsTarget() && object.ready()) {
            Optional.ofNullable(image().tables().get(object.target()))
                    .ifPresent(record -> tables.drop(record.table(), cancellation));
        } else {
            rules.drop(object);
        }
    }

    private Image image() {
        return catalog.store().image();
    }
}
