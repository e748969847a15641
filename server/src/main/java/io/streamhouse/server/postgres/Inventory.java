package io.streamhouse.server.postgres;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.SqlText;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/** The schemas and tables that a principal may see, with oids that last as long as they do. */
record Inventory(
        Principal principal, SortedSet<String> schemas, List<Relation> relations, Set<List<String>> declaredNotNull) {
    static final long CATALOG_OID = 11;
    private static final long FIRST_OID = 16_384;

    /** A table that has columns. Its key's index and constraint have the next two oids. */
    record Relation(long oid, String schema, String name, List<Column> columns, List<Column> key) {
        String keyName() {
            return name + "_pkey";
        }

        List<Integer> keyNumbers() {
            return key.stream().map(column -> columns.indexOf(column) + 1).toList();
        }

        List<String> keyNames() {
            return key.stream().map(column -> quoted(column.name())).toList();
        }

        String fullName() {
            return quoted(schema) + "." + quoted(name);
        }
    }

    static Inventory of(ReadCatalog catalog, Principal principal) {
        SortedSet<String> schemas = new TreeSet<>();
        catalog.systemTable(principal, "schemas").rows().forEach(row -> schemas.add(String.valueOf(row[0])));
        List<Relation> relations = new ArrayList<>();
        for (Table table : catalog.tables(principal)) {
            schemas.add(table.name().schema());
            Generation generation = table.generation();
            if (generation != null) {
                TableSchema schema = generation.schema();
                relations.add(new Relation(
                        FIRST_OID + 3 * table.id(),
                        table.name().schema(),
                        table.name().table(),
                        schema.visibleColumns(),
                        schema.keyless() ? List.of() : schema.keyColumns()));
            }
        }
        SystemTable columns = catalog.systemTable(principal, "columns");
        int notNull = columns.columns().stream().map(Column::name).toList().indexOf("not_null");
        return new Inventory(
                principal,
                schemas,
                relations,
                columns.rows().stream()
                        .filter(row -> Boolean.TRUE.equals(row[notNull]))
                        .map(row -> List.of(String.valueOf(row[0]), String.valueOf(row[1]), String.valueOf(row[2])))
                        .collect(Collectors.toSet()));
    }

    boolean isNotNull(Relation relation, Column column) {
        return relation.key().contains(column)
                || declaredNotNull.contains(List.of(relation.schema(), relation.name(), column.name()));
    }

    /** A schema has no id, so this comes from its name, in a range that no table reaches. */
    static long schemaOid(String name) {
        CRC32 hash = new CRC32();
        hash.update(name.getBytes(StandardCharsets.UTF_8));
        return 1L << 30 | (hash.getValue() >>> 2);
    }

    static String quoted(String name) {
        return name.matches("[a-z_][a-z0-9_]*") ? name : SqlText.name(name);
    }
}
