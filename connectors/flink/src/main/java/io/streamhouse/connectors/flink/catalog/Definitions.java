package io.streamhouse.connectors.flink.catalog;

import static java.util.stream.Collectors.joining;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.flink.table.TableOptions;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.factories.FactoryUtil;

/** Turns Flink's DDL into Streamhouse's, and runs it. What would be lost on the way is refused. */
final class Definitions {
    private final Consumer<String> server;

    Definitions(Consumer<String> server) {
        this.server = server;
    }

    void createSchema(String name, CatalogDatabase database) {
        refuseIf(!database.getProperties().isEmpty(), "options of a database", "Leave them out.");
        run("CREATE SCHEMA " + name(name));
    }

    void dropSchema(String name, boolean cascade) {
        run("DROP SCHEMA " + name(name) + (cascade ? " CASCADE" : ""));
    }

    void createTable(ObjectPath path, CatalogBaseTable definition, boolean ignoreIfExists) {
        refuseIf(!(definition instanceof ResolvedCatalogTable), "Flink views", "Use CREATE TEMPORARY VIEW.");
        ResolvedCatalogTable table = (ResolvedCatalogTable) definition;
        refuseIf(
                !table.getOptions()
                        .getOrDefault(FactoryUtil.CONNECTOR.key(), TableOptions.IDENTIFIER)
                        .equals(TableOptions.IDENTIFIER),
                "tables of other connectors",
                "Use CREATE TEMPORARY TABLE, or another catalog.");
        refuseIf(
                table.isPartitioned() || table.getDistribution().isPresent(),
                "PARTITIONED BY or DISTRIBUTED BY",
                "Use the option 'partition_by'.");
        ResolvedSchema schema = table.getResolvedSchema();
        refuseIf(
                !schema.getWatermarkSpecs().isEmpty(),
                "watermarks",
                "Put it on a temporary table that is LIKE this one.");
        List<String> parts = new ArrayList<>(
                schema.getColumns().stream().map(Definitions::column).toList());
        schema.getPrimaryKey()
                .map(UniqueConstraint::getColumns)
                .ifPresent(key ->
                        parts.add(key.stream().map(Definitions::name).collect(joining(", ", "PRIMARY KEY (", ")"))));
        // LIKE copies the options that are Flink's alone.
        Map<String, String> options = new TreeMap<>(table.getOptions());
        options.remove(FactoryUtil.CONNECTOR.key());
        TableOptions.IDENTIFYING.forEach(option -> options.remove(option.key()));
        TableOptions.SETTABLE.forEach(option -> options.remove(option.key()));
        run("CREATE TABLE " + (ignoreIfExists ? "IF NOT EXISTS " : "") + name(path) + " (" + String.join(", ", parts)
                + ")" + (options.isEmpty() ? "" : " WITH " + options(options)));
    }

    void dropTable(ObjectPath path, boolean ignoreIfNotExists) {
        run("DROP TABLE " + (ignoreIfNotExists ? "IF EXISTS " : "") + name(path));
    }

    void renameTable(ObjectPath path, String name) {
        run("ALTER TABLE " + name(path) + " RENAME TO " + name(name));
    }

    /** Streamhouse makes one change at a time, and several would not be all or nothing. */
    void alterTable(ObjectPath path, List<TableChange> changes) {
        Map<String, String> options = new TreeMap<>();
        List<String> clauses = new ArrayList<>();
        for (TableChange change : changes) {
            if (change instanceof TableChange.SetOption option) {
                options.put(option.getKey(), option.getValue());
            } else {
                clauses.addAll(clauses(change));
            }
        }
        if (!options.isEmpty()) {
            clauses.add("SET " + options(options));
        }
        refuseIf(clauses.size() > 1, "way to make several changes at once", "Make each in a statement of its own.");
        clauses.forEach(clause -> run("ALTER TABLE " + name(path) + " " + clause));
    }

    private static List<String> clauses(TableChange change) {
        if (change instanceof TableChange.AddColumn add && add.getPosition() == null) {
            return List.of("ADD COLUMN " + column(add.getColumn()));
        }
        if (change instanceof TableChange.DropColumn drop) {
            return List.of("DROP COLUMN " + name(drop.getColumnName()));
        }
        if (change instanceof TableChange.ModifyColumnName rename) {
            return List.of(
                    "RENAME COLUMN " + name(rename.getOldColumnName()) + " TO " + name(rename.getNewColumnName()));
        }
        if (change instanceof TableChange.ModifyPhysicalColumnType modify) {
            Column before = modify.getOldColumn();
            Column after = modify.getNewColumn();
            String alter = "ALTER COLUMN " + name(before.getName());
            List<String> clauses = new ArrayList<>();
            if (!type(before).equals(type(after))) {
                clauses.add(alter + " TYPE " + type(after));
            }
            if (nullable(before) != nullable(after)) {
                clauses.add(alter + (nullable(after) ? " DROP NOT NULL" : " SET NOT NULL"));
            }
            return clauses;
        }
        throw refusal(
                "such change to a table", "It can add a last column, drop, rename or widen one, and set options.");
    }

    private static String column(Column column) {
        refuseIf(
                !column.isPhysical(),
                "computed or metadata columns",
                "Put them on a temporary table that is LIKE this one.");
        return name(column.getName()) + " " + type(column) + (nullable(column) ? "" : " NOT NULL");
    }

    private static String type(Column column) {
        return FlinkTypes.fromFlink(column.getName(), column.getDataType().getLogicalType())
                .sql();
    }

    private static boolean nullable(Column column) {
        return column.getDataType().getLogicalType().isNullable();
    }

    private static String options(Map<String, String> options) {
        return options.entrySet().stream()
                .map(option -> {
                    refuseIf(
                            !option.getKey().matches("\\w+"),
                            "table option '" + option.getKey() + "'",
                            "Leave it out.");
                    return option.getKey() + " = '" + option.getValue().replace("'", "''") + "'";
                })
                .collect(joining(", ", "(", ")"));
    }

    private static String name(ObjectPath path) {
        return name(path.getDatabaseName()) + "." + name(path.getObjectName());
    }

    private static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    private void run(String statement) {
        try {
            server.accept(statement);
        } catch (StreamhouseException e) {
            // Without the cause, since Flink's client shows only the innermost message.
            throw new CatalogException(StreamhouseException.describe(e));
        }
    }

    private static void refuseIf(boolean refused, String what, String hint) {
        if (refused) {
            throw refusal(what, hint);
        }
    }

    private static CatalogException refusal(String what, String hint) {
        return new CatalogException("A Streamhouse catalog has no " + what + ". " + hint);
    }
}
