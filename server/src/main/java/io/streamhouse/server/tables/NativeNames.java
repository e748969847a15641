package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.SchemaRules;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds native tables and schemas by name, and says why any other cannot be written. */
final class NativeNames {
    private final Catalog catalog;

    NativeNames(Catalog catalog) {
        this.catalog = catalog;
    }

    /** The native table of that name, or empty if there is no table at all. */
    Optional<Table> find(Session session, TableReference reference) {
        try {
            return Optional.of(require(session, reference));
        } catch (StreamhouseException e) {
            if (e.code() == ErrorCode.TABLE_NOT_FOUND) {
                return Optional.empty();
            }
            throw e;
        }
    }

    Table require(Session session, TableReference reference) {
        if (ReadCatalog.SYSTEM_SCHEMA.equalsIgnoreCase(schemaName(session, reference))) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_READ_ONLY,
                    "System tables cannot be written",
                    "Use a schema of your own: CREATE SCHEMA name.");
        }
        Table table = catalog.reads().table(session, reference);
        if (!table.name().table().equalsIgnoreCase(reference.table())) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_READ_ONLY,
                    reference + " can only be read",
                    "Name the table itself: " + table.name() + ".");
        }
        SourceRecord source = catalog.store().image().sources().get(table.sourceId());
        if (source != null && !source.isNative()) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_READ_ONLY,
                    table.name() + " is fed by source " + source.name() + ", so it cannot be changed here",
                    "Change it in the source, or copy it with CREATE TABLE ... AS SELECT.");
        }
        return table;
    }

    /** The name that a new table would have. */
    TableName newName(Session session, TableReference reference, boolean mayCreateSchema) {
        String schema = schemaName(session, reference);
        if (schema == null) {
            throw new StreamhouseException(
                    ErrorCode.SCHEMA_NOT_FOUND,
                    "The table " + reference + " needs a schema",
                    "Write schema.table, or USE a schema first.");
        }
        requireCreate(catalog.guard().rights(session.principal()), schema);
        Optional<SourceRecord> owner = schema(session, schema);
        if (owner.isEmpty() && !mayCreateSchema) {
            throw noSchema(schema);
        }
        String spelt = owner.map(SourceRecord::name).orElse(schema.toLowerCase(Locale.ROOT));
        SchemaRules.requireValid(spelt);
        return new TableName(spelt, reference.table());
    }

    /** A schema that does not exist is made with the table. */
    void requireCreate(Rights rights, String schema) {
        catalog.schemas()
                .owner(rights.principal(), schema)
                .filter(owner -> catalog.guard().shows(rights, owner))
                .ifPresentOrElse(
                        owner -> catalog.guard().require(rights, Privilege.CREATE, Scope.of(owner), "schema " + schema),
                        () -> catalog.guard().requireOnWorkspace(rights, Privilege.CREATE));
    }

    /** The native schema of that name, or empty if there is no schema at all. */
    Optional<SourceRecord> schema(Session session, String name) {
        Optional<SourceRecord> owner = catalog.schemas().owner(session.principal(), name);
        if (owner.isPresent() && !owner.get().isNative()) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_READ_ONLY,
                    "The schema " + name + " belongs to source " + owner.get().name(),
                    "Native tables go in a schema of their own: CREATE SCHEMA name. DROP SOURCE removes a source's schemas.");
        }
        return owner;
    }

    static StreamhouseException noSchema(String name) {
        return new StreamhouseException(
                ErrorCode.SCHEMA_NOT_FOUND, "There is no schema " + name, "CREATE SCHEMA " + name + " makes it.");
    }

    static @Nullable String schemaName(Session session, TableReference reference) {
        return reference.schema() == null ? session.schema() : reference.schema();
    }
}
