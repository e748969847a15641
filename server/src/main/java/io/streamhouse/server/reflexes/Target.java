package io.streamhouse.server.reflexes;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.access.Guard;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Origin;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.server.tables.KeptTables;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Expression;
import io.streamhouse.sql.syntax.Write;
import io.streamhouse.sql.write.ColumnRule;
import io.streamhouse.sql.write.NativeTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The table that a reflex writes. Its columns are filled by name. */
record Target(Table table, NativeTable definition) {
    /** Makes the table if there is none, with a firing's own columns and those given. */
    static Target of(
            Session session,
            TableReference reference,
            List<Column> columns,
            Catalog catalog,
            KeptTables tables,
            CommandRunner commands,
            Cancellation cancellation) {
        if (tables.find(session, reference).isEmpty()) {
            List<Write.ColumnDefinition> definitions = Stream.concat(
                            Firing.OWN_COLUMNS.stream().filter(own -> place(columns, own.name()) < 0), columns.stream())
                    .map(column -> new Write.ColumnDefinition(column.name(), column.type(), false, Expression.NULL))
                    .toList();
            Write create = new Write.CreateTable(reference, true, definitions, List.of(), Map.of(), null);
            commands.run(session, new Command.WriteTable(create), cancellation).close();
        }
        Table table = catalog.reads().table(session, reference);
        catalog.objects().requireWritable(session.principal(), table);
        TableRecord record = catalog.store().image().tables().get(table.id());
        if (record == null || record.memo() == null || table.generation() == null) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE, table.name() + " is just being created or dropped", "Try again.");
        }
        Target target = new Target(table, NativeTable.of(table, record.memo()));
        target.requireWritable(catalog.guard(), catalog.guard().rights(session.principal()));
        return target;
    }

    /** What the job's writes will need. */
    private void requireWritable(Guard guard, Rights rights) {
        guard.require(rights, Privilege.INSERT, table);
        if (!definition.schema().keyless()) {
            guard.require(rights, Privilege.UPDATE, table);
            guard.require(rights, Privilege.DELETE, table);
        }
        if (!definition.schema().isStream()) {
            guard.requireUnrestricted(rights, table, "change it");
        }
    }

    /** By the ids of its columns, given what {@link #fill} made of the columns that are read. */
    Map<Integer, Set<Origin>> origins(Map<Integer, Column> filled, Table input, List<Column> read) {
        Map<Integer, Set<Origin>> origins = new HashMap<>();
        definition.columns().forEach(column -> origins.put(column.id(), Set.of()));
        filled.forEach((source, column) -> {
            if (source >= Firing.OWN_COLUMNS.size()) {
                origins.put(column.id(), Set.of(Origin.of(input.id(), read.get(source - Firing.OWN_COLUMNS.size()))));
            }
        });
        return origins;
    }

    static int place(List<Column> columns, String name) {
        return IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }

    boolean has(Column column) {
        return place(definition.columns(), column.name()) >= 0;
    }

    /** Refuses if rows that are written here would come back to the table that the reflex reads. */
    void requireNoLoop(Image image, Table read) {
        Set<Long> reached = new HashSet<>(Set.of(table.id()));
        for (boolean grew = true; grew; ) {
            grew = reached.addAll(image.objects().values().stream()
                    .filter(object -> object.reads().stream().anyMatch(reached::contains))
                    .map(ContinuousObject::target)
                    .toList());
        }
        if (reached.contains(read.id())) {
            throw unfit(
                    "its rows would reach " + read.name() + ", so the reflex would fire itself",
                    "Write to another table.");
        }
    }

    void requirePartition(List<Column> partition) {
        for (Column column : partition) {
            if (!has(column)) {
                throw unfit(
                        "it has no column " + column.name(),
                        "It needs each column of PARTITION BY. Add it, or name a new table.");
            }
        }
    }

    /** For each column that is written, its index in a firing's values, and the column with the type that it is given in. */
    Map<Integer, Column> fill(List<Column> read) {
        List<Column> values =
                Stream.concat(Firing.OWN_COLUMNS.stream(), read.stream()).toList();
        Map<Integer, Column> filled = new LinkedHashMap<>();
        for (int index = 0; index < definition.columns().size(); index++) {
            Column column = definition.columns().get(index);
            int inRow = place(read, column.name());
            int source = inRow >= 0 ? Firing.OWN_COLUMNS.size() + inRow : place(Firing.OWN_COLUMNS, column.name());
            ColumnRule rule = definition.rules().get(index);
            if (source >= 0) {
                filled.put(
                        source,
                        new Column(
                                column.id(),
                                column.name(),
                                fitting(column, values.get(source).type(), inRow < 0)));
            } else if ((rule.notNull() || definition.schema().key().contains(index))
                    && rule.byDefault().equals(Expression.NULL.sql())) {
                throw unfit(
                        "its column " + column.name() + " needs a value, and a firing has none of that name",
                        "Give the column a default. A firing has reflex, fired_at, firing_id and the columns of its row.");
            }
        }
        if (filled.isEmpty()) {
            throw unfit(
                    "it has none of a firing's columns", "Give it reflex, fired_at or firing_id, or name a new table.");
        }
        return filled;
    }

    private DataType fitting(Column column, DataType given, boolean own) {
        if (own && given == DataType.Primitive.TIMESTAMPTZ && column.type() == DataType.Primitive.TIMESTAMP) {
            return column.type();
        }
        if (!given.equals(column.type()) && !Evolution.widens(given, column.type())) {
            throw unfit(
                    "its column " + column.name() + " is " + column.type().sql() + ", and a firing's is " + given.sql(),
                    "Rename that column, or name a new table.");
        }
        return given;
    }

    /** Whether a firing gives the whole primary key. */
    boolean isKeyedBy(Collection<Column> filled) {
        List<Integer> ids = filled.stream().map(Column::id).toList();
        return !definition.schema().keyless()
                && definition.schema().keyColumns().stream().map(Column::id).allMatch(ids::contains);
    }

    private StreamhouseException unfit(String why, String hint) {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST, "The reflex cannot write to " + table.name() + ": " + why, hint);
    }
}
