package io.streamhouse.server.tables;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.service.system.SystemTables;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sql.syntax.Expression;
import io.streamhouse.sql.write.ColumnRule;
import io.streamhouse.sql.write.NativeTable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@code sys.schemas} and {@code sys.columns}, which show what users have defined. */
final class Descriptions {
    private Descriptions() {}

    static void register(Catalog catalog) {
        catalog.systemTables().registerScoped("schemas", Descriptions::schemas);
        catalog.systemTables().registerScoped("columns", Descriptions::columns);
    }

    private static SystemTable schemas(Rights rights) {
        Image image = rights.image();
        Map<String, SourceRecord> owners = new TreeMap<>();
        image.sources().values().stream()
                .filter(source -> rights.sees(source) && source.goal() != SourceRecord.Goal.DROPPED)
                .forEach(source -> owners.put(source.name(), source));
        rights.tables().forEach(table -> owners.put(table.name().schema(), image.sourceOf(table)));
        Rows rows = new Rows("name, source_name");
        owners.forEach((name, owner) -> rows.add(name, owner.isNative() ? null : owner.name()));
        return rows.build();
    }

    private static SystemTable columns(Rights rights) {
        Image image = rights.image();
        Rows rows =
                new Rows("schema_name, table_name, column_name, column_type, primary_key BOOLEAN, not_null BOOLEAN, "
                        + "default_value, version BOOLEAN, event_time BOOLEAN");
        rights.tables().sorted(SystemTables.BY_NAME).forEach(table -> addColumns(rows, image, table));
        return rows.build();
    }

    private static void addColumns(Rows rows, Image image, Table table) {
        Generation generation = table.generation();
        String memo = requireNonNull(image.tables().get(table.id())).memo();
        List<ColumnRule> rules = image.sourceOf(table).isNative() && memo != null
                ? NativeTable.of(table, memo).rules()
                : null;
        for (int index = 0;
                generation != null
                        && index < generation.schema().visibleColumns().size();
                index++) {
            Column column = generation.schema().columns().get(index);
            ColumnRule rule = rules == null ? null : rules.get(index);
            rows.add(
                    table.name().schema(),
                    table.name().table(),
                    column.name(),
                    column.type().sql(),
                    generation.schema().key().contains(index),
                    rule == null ? null : (Object) rule.notNull(),
                    rule == null || rule.byDefault().equals(Expression.NULL.sql()) ? null : rule.byDefault(),
                    rule == null ? null : (Object) rule.version(),
                    rule == null ? null : (Object) rule.eventTime());
        }
    }
}
