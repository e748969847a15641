package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Write;
import io.streamhouse.sql.write.Changes;
import io.streamhouse.sql.write.Definitions;
import io.streamhouse.sql.write.Gathering;
import io.streamhouse.sql.write.NativeTable;
import io.streamhouse.sql.write.Queries;
import io.streamhouse.sql.write.Redefinition;
import io.streamhouse.sql.write.StreamDefinitions;
import io.streamhouse.sql.write.Written;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Runs one statement on a native schema or table. */
final class NativeStatement {
    private final Catalog catalog;
    private final NativeTables tables;
    private final Session session;
    private final Cancellation cancellation;
    private final Queries queries;
    private final StreamStatement streams;

    NativeStatement(Catalog catalog, NativeTables tables, Session session, Cancellation cancellation) {
        this.catalog = catalog;
        this.tables = tables;
        this.session = session;
        this.cancellation = cancellation;
        queries = tables.queries(session, cancellation);
        streams = new StreamStatement(catalog, tables, session, cancellation);
    }

    Result run(Write write) {
        if (write instanceof Write.OfTable ofTable) {
            return tables.holding(session, ofTable.table(), cancellation, () -> runOnTable(ofTable));
        }
        if (write instanceof Write.CreateSchema create) {
            catalog.schemas().create(session.principal(), create.name(), create.ifNotExists());
        } else if (write instanceof Write.DropSchema drop) {
            SourceRecord schema = tables.names().schema(session, drop.name()).orElse(null);
            if (schema != null) {
                tables.writer(schema.id()).dropSchema(schema, drop.cascade(), cancellation);
            } else if (!drop.ifExists()) {
                throw NativeNames.noSchema(drop.name());
            }
        }
        return Result.empty();
    }

    private Result runOnTable(Write.OfTable write) {
        TableReference reference = write.table();
        if (write instanceof Write.Insert insert) {
            return rows(
                    reference,
                    insert.upsert() ? Set.of(Privilege.INSERT, Privilege.UPDATE) : Set.of(Privilege.INSERT),
                    gathering -> gathering.insert(insert));
        }
        if (write instanceof Write.CreateStream create) {
            streams.create(create, null);
            return Result.empty();
        }
        if ((write instanceof Write.Update || write instanceof Write.Delete) && streams.isStream(reference)) {
            throw StreamDefinitions.appendOnly(
                    tables.names().require(session, reference).name());
        }
        if (write instanceof Write.Truncate && streams.isStream(reference)) {
            return change(reference, streams::truncate);
        }
        if (write instanceof Write.Update update) {
            return rows(reference, Set.of(Privilege.UPDATE), gathering -> gathering.update(update));
        }
        if (write instanceof Write.Delete delete) {
            return rows(reference, Set.of(Privilege.DELETE), gathering -> gathering.delete(delete));
        }
        if (write instanceof Write.CreateTable create) {
            return create(create);
        }
        if (write instanceof Write.Truncate) {
            return change(reference, target -> replace(target, changes -> {}));
        }
        if (write instanceof Write.OfColumn change) {
            // Appends by other protocols do not hold the name, and none may come between the check and the rule.
            return change(reference, target -> {
                if (change instanceof Write.SetNotNull && target.definition().stream() != null) {
                    target.writer().alone(cancellation, () -> redefine(target, change));
                } else {
                    redefine(target, change);
                }
            });
        }
        if (write instanceof Write.RenameTable rename) {
            return change(reference, target -> rename(target, rename.to()));
        }
        if (!((Write.DropTable) write).ifExists()
                || tables.names().find(session, reference).isPresent()) {
            Table table = tables.names().require(session, reference);
            tables.writer(table.sourceId()).drop(table, cancellation);
        }
        return Result.empty();
    }

    private Result rows(TableReference reference, Set<Privilege> needed, Consumer<Gathering> gather) {
        return new Written(tables.write(
                session,
                reference,
                needed,
                cancellation,
                (table, changes) -> gather.accept(new Gathering(table, queries, changes))));
    }

    private Result change(TableReference reference, Consumer<Target> change) {
        return tables.with(session, reference, Set.of(Privilege.MANAGE), cancellation, target -> {
            change.accept(target);
            return Result.empty();
        });
    }

    private Result create(Write.CreateTable create) {
        TableName name = tables.names().newName(session, create.table(), false);
        Definitions.requireTableName(name.table());
        Optional<Table> present = tables.names().find(session, create.table());
        if (present.isPresent() && !create.ifNotExists()) {
            throw SchemaWriter.taken(present.get().name());
        }
        String query = create.query();
        if (present.isPresent()) {
            return query == null ? Result.empty() : new Written(0);
        }
        if (!create.columns().isEmpty()) {
            Definitions.requireDefaults(
                    Definitions.create(name, create.columns(), create.key(), create.options()), queries);
        }
        try (Result rows = query == null ? Result.empty() : queries.open(query)) {
            NativeTable table = Definitions.create(
                    name,
                    create.columns().isEmpty() ? Definitions.columnsOf(rows.columns()) : create.columns(),
                    create.key(),
                    create.options());
            long count = tables.create(session, table, create.options(), cancellation, changes -> {
                if (query != null) {
                    new Gathering(table, queries, changes)
                            .insert(table.indexes(List.of()), rows, table.eventTime() >= 0);
                }
            });
            return query == null ? Result.empty() : new Written(count);
        }
    }

    private void redefine(Target target, Write.OfColumn change) {
        NativeTable next = new Redefinition(target.definition(), queries).after(change);
        Partitioning partitioning = target.table().lake().layout().partitioning();
        if (partitioning != null && !partitioning.fits(next.schema())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    target.table().name() + " is partitioned by " + partitioning,
                    "First run ALTER TABLE " + target.table().name() + " SET (partition_by = 'default').");
        }
        target.writer().redefine(target.table(), next, cancellation);
    }

    private void rename(Target target, TableReference to) {
        String schema = target.table().name().schema();
        if (to.schema() != null && !to.schema().equalsIgnoreCase(schema)) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "A table cannot move to another schema",
                    "Copy it there with CREATE TABLE ... AS SELECT.");
        }
        Definitions.requireTableName(to.table());
        target.writer().rename(target.table(), new TableName(schema, to.table()), cancellation);
    }

    Result setOptions(Command.AlterTableSet alter) {
        if (streams.isStream(alter.table())) {
            return change(alter.table(), target -> streams.setOptions(target, alter.options()));
        }
        return change(alter.table(), target -> {
            Map<String, String> options = new HashMap<>(alter.options());
            String version = options.remove(Definitions.VERSION);
            NativeTable table = target.definition();
            NativeTable next = version == null ? table : new Redefinition(table, queries).withVersion(version);
            if (options.containsKey(Definitions.EVENT_TIME)) {
                throw fixed("A table's event_time is");
            }

            tables.checkOptions(options);
            catalog.sources().setOptions(target.table(), options);
            if (version != null) {
                target.writer().redefine(target.table(), next, cancellation);
            }
        });
    }

    private void replace(Target target, Consumer<Changes> gather) {
        try (Changes changes = tables.changes(session, target.definition(), cancellation)) {
            gather.accept(changes);
            changes.check(null);
            target.writer().replace(target.table(), changes, null, cancellation);
        }
    }

    private static StreamhouseException fixed(String what) {
        return new StreamhouseException(
                ErrorCode.INVALID_OPTION,
                what + " fixed when it is created",
                "Make another table: CREATE TABLE ... WITH (...) AS SELECT.");
    }
}
