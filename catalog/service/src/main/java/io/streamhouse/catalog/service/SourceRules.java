package io.streamhouse.catalog.service;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.service.access.Grants;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.MetricColumns;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.Table;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that change sources and tables. Each only changes the catalog; the reconciler does the rest. */
public final class SourceRules {
    static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]{0,62}");
    static final Set<String> RESERVED =
            Set.of(ReadCatalog.SYSTEM_SCHEMA, "information_schema", "pg_catalog", "temp", "system", "memory");

    private final CatalogStore store;
    private final Vitals vitals;

    SourceRules(CatalogStore store, Vitals vitals) {
        this.store = store;
        this.vitals = vitals;
    }

    public Optional<SourceRecord> find(Principal principal, String name) {
        return store.image().source(principal.workspace(), name);
    }

    public SourceRecord get(Principal principal, String name) {
        return require(store.image(), principal, name);
    }

    /** Refuses a name that {@link #create} would refuse, before the source is contacted. */
    public void requireNameFree(Principal principal, String name) {
        requireNameFree(store.image(), principal, name);
    }

    public void requireSchemasFree(Principal principal, String name, Set<String> schemas) {
        schemas.forEach(schema -> requireSchemaFree(store.image(), principal.workspace(), name, schema));
    }

    /** Adds a source, whose tables will be in the given schemas. */
    public SourceRecord create(
            Principal principal, SourceSpec spec, String displayUrl, Map<String, String> options, Set<String> schemas) {
        Options.ofStatement(options);
        Options.requireNoMetrics(options);
        return store.decide(edit -> {
            requireNameFree(edit.before(), principal, spec.name());
            schemas.forEach(schema -> requireSchemaFree(edit.before(), principal.workspace(), spec.name(), schema));
            SourceRecord source = new SourceRecord(
                    edit.nextId(),
                    principal.workspace(),
                    spec,
                    displayUrl,
                    Options.merge(Map.of(), options),
                    SourceRecord.Goal.RUNNING,
                    0,
                    0);
            edit.put(source);
            Grants.giveToCreator(edit, principal, Scope.of(source));
            return source;
        });
    }

    private static void requireNameFree(Image image, Principal principal, String name) {
        if (!NAME.matcher(name).matches() || RESERVED.contains(name.toLowerCase(Locale.ROOT))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "That cannot be the name of a source",
                    "Use up to 63 letters, digits and underscores, and not sys, system, temp, memory, information_schema or pg_catalog.");
        }
        Optional<SourceRecord> taken = image.source(principal.workspace(), name);
        if (taken.isPresent()) {
            String kind = taken.get().isNative() ? "schema" : "source";
            throw new StreamhouseException(
                    ErrorCode.ALREADY_EXISTS,
                    "There is already a " + kind + " " + name,
                    "Choose another name, or DROP " + kind.toUpperCase(Locale.ROOT) + " " + name + " first.");
        }
        requireSchemaFree(image, principal.workspace(), name, name);
    }

    /** A schema belongs to one source. */
    static void requireSchemaFree(Image image, String workspace, String sourceName, String schema) {
        Stream.concat(
                        image.source(workspace, schema).stream(),
                        image.tablesIn(workspace)
                                .filter(table -> table.name().schema().equalsIgnoreCase(schema))
                                .map(image::sourceOf))
                .filter(owner -> !owner.name().equals(sourceName))
                .findAny()
                .ifPresent(owner -> {
                    throw new StreamhouseException(
                            ErrorCode.ALREADY_EXISTS,
                            "Source " + sourceName + " needs the schema " + schema + ", which belongs to source "
                                    + owner.name(),
                            "Give one of the two sources another name.");
                });
    }

    /** Pauses, resumes or drops a source. From the return on, its old writer publishes nothing. */
    public SourceRecord setGoal(Principal principal, String name, SourceRecord.Goal goal) {
        return store.decide(edit -> {
            SourceRecord source = require(edit.before(), principal, name);
            if (source.goal() == goal) {
                return source;
            }
            if (goal == SourceRecord.Goal.DROPPED) {
                Dependencies.requireUnused(
                        edit.before(), Dependencies.contents(edit.before(), source), "Source " + source.name());
                edit.before().tablesOf(source.id()).forEach(each -> edit.remove(each.table()));
            }
            vitals.recover(source.id());
            SourceRecord next = source.withGoal(goal);
            edit.put(next);
            return next;
        });
    }

    /** Gives a source another URL, as after a change of password, and fences the writer that has the old one. */
    public void setUrl(Principal principal, String name, String url, @Nullable String guardedUser, String displayUrl) {
        store.update(edit -> edit.put(require(edit.before(), principal, name).withUrl(url, guardedUser, displayUrl)));
    }

    /** Replaces the options that are the connector's own, and fences the writer that has the old ones, with its failure. */
    public void setConnectorOptions(Principal principal, String name, Map<String, String> options) {
        vitals.recover(store.decide(edit -> {
            SourceRecord source = require(edit.before(), principal, name);
            edit.put(source.withSpec(source.spec().withOptions(options)));
            return source.id();
        }));
    }

    /** Forgets a dropped source, once nothing of it is left in its database. */
    public void forget(long sourceId) {
        store.update(edit -> edit.removeSource(sourceId));
        vitals.forget(sourceId);
    }

    public void setOptions(Principal principal, String name, Map<String, String> options) {
        store.update(edit -> {
            SourceRecord source = require(edit.before(), principal, name);
            SourceRecord next = source.withOptions(Options.merge(source.options(), options));
            Options.ofSource(next.options());
            Options.requireNoMetrics(options);
            edit.put(next);
            edit.before().tablesOf(source.id()).forEach(each -> configure(edit, next, each, each.options()));
        });
    }

    public void setOptions(Table table, Map<String, String> options) {
        store.update(edit -> {
            TableRecord record = require(edit.before(), table);
            Map<String, String> own = Options.merge(record.options(), options);
            requireFit(record.table(), Options.ofStatement(options).layout().partitioning());
            Generation generation = record.table().generation();
            if (MetricColumns.OPTIONS.stream().anyMatch(options::containsKey)) {
                MetricColumns.of(own).ifPresent(columns -> {
                    if (generation != null) {
                        columns.in(table.name(), generation.schema());
                    }
                });
            }
            configure(edit, edit.before().sourceOf(table), record, own);
        });
    }

    private static void requireFit(Table table, @Nullable Partitioning partitioning) {
        Generation generation = table.generation();
        if (partitioning != null && generation != null && !partitioning.fits(generation.schema())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    table.name() + " cannot be partitioned by " + partitioning,
                    "Name a boolean, integer, text or date column exactly, or write year(), month() or day() of a date or timestamp column.");
        }
    }

    private static void configure(Edit edit, SourceRecord source, TableRecord record, Map<String, String> own) {
        Options options = Options.ofTable(source.options(), own);
        LakeTarget lake = LakeMoves.toLayout(edit, source.workspace(), record.table(), options.layout());
        edit.put(record.withSettings(own, options.slas(), lake));
        edit.urgent();
    }

    public void pauseTiering(boolean paused) {
        store.update(edit -> {
            edit.pauseTiering(paused);
            edit.urgent();
        });
    }

    public static TableRecord require(Image image, Table table) {
        TableRecord record = image.tables().get(table.id());
        if (record == null) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_FOUND,
                    table.name() + " has just been dropped",
                    "SHOW TABLES lists those that there are.");
        }
        return record;
    }

    static SourceRecord require(Image image, Principal principal, String name) {
        return image.source(principal.workspace(), name).orElseThrow(() -> {
            List<String> names = image.sources().values().stream()
                    .filter(each ->
                            each.workspace().equals(principal.workspace()) && each.goal() != SourceRecord.Goal.DROPPED)
                    .map(SourceRecord::name)
                    .toList();
            return new StreamhouseException(
                    ErrorCode.SOURCE_NOT_FOUND,
                    "There is no source " + name,
                    Spelling.suggest(name, names, "SELECT name FROM sys.sources lists those that there are."));
        });
    }
}
