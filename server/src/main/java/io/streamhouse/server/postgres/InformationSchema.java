package io.streamhouse.server.postgres;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.server.postgres.Inventory.Relation;
import io.streamhouse.server.postgres.PgCatalog.Definition;
import java.util.Map;

/** The standard's views of schemas, tables, columns and keys. */
final class InformationSchema {
    private static final String TABLE = "table_catalog, table_schema, table_name, ";
    private static final String CONSTRAINT = "constraint_catalog, constraint_schema, constraint_name, ";

    private InformationSchema() {}

    static Map<String, Definition> tables() {
        return Map.of(
                "schemata",
                        new Definition(
                                "catalog_name, schema_name, schema_owner",
                                (inventory, table) -> inventory
                                        .schemas()
                                        .forEach(name -> table.add(
                                                inventory.principal().workspace(),
                                                name,
                                                inventory.principal().name()))),
                "tables",
                        new Definition(
                                TABLE + "table_type=BASE TABLE",
                                (inventory, table) -> inventory
                                        .relations()
                                        .forEach(each -> table.add(
                                                inventory.principal().workspace(), each.schema(), each.name()))),
                "views", new Definition(TABLE + "view_definition", (inventory, table) -> {}),
                "columns",
                        new Definition(
                                TABLE
                                        + "column_name, ordinal_position INTEGER, is_nullable, data_type, udt_name, numeric_precision INTEGER, numeric_scale INTEGER, "
                                        + "udt_schema=pg_catalog, column_default, character_maximum_length INTEGER, is_identity=NO, is_generated=NEVER",
                                InformationSchema::columns),
                "table_constraints",
                        new Definition(
                                TABLE + CONSTRAINT + "constraint_type=PRIMARY KEY",
                                (inventory, table) -> PgCatalog.keyed(inventory)
                                        .forEach(each -> table.add(
                                                inventory.principal().workspace(),
                                                each.schema(),
                                                each.name(),
                                                inventory.principal().workspace(),
                                                each.schema(),
                                                each.keyName()))),
                "key_column_usage",
                        new Definition(
                                TABLE + CONSTRAINT + "column_name, ordinal_position INTEGER",
                                InformationSchema::keyColumns),
                "referential_constraints",
                        new Definition(
                                CONSTRAINT
                                        + "unique_constraint_catalog, unique_constraint_schema, unique_constraint_name, update_rule, delete_rule",
                                (inventory, table) -> {}));
    }

    private static void columns(Inventory inventory, CatalogTable table) {
        for (Relation each : inventory.relations()) {
            int number = 0;
            for (Column column : each.columns()) {
                PgType type = PgType.of(column.type().sql());
                DataType.Decimal decimal = column.type() instanceof DataType.Decimal exact ? exact : null;
                table.add(
                        inventory.principal().workspace(),
                        each.schema(),
                        each.name(),
                        column.name(),
                        ++number,
                        inventory.isNotNull(each, column) ? "NO" : "YES",
                        type.array() ? "ARRAY" : type.spelling(),
                        type.name(),
                        decimal == null ? null : decimal.precision(),
                        decimal == null ? null : decimal.scale());
            }
        }
    }

    private static void keyColumns(Inventory inventory, CatalogTable table) {
        String workspace = inventory.principal().workspace();
        for (Relation each : inventory.relations()) {
            int number = 0;
            for (Column column : each.key()) {
                table.add(
                        workspace,
                        each.schema(),
                        each.name(),
                        workspace,
                        each.schema(),
                        each.keyName(),
                        column.name(),
                        ++number);
            }
        }
    }
}
