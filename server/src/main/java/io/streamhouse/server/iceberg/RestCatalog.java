package io.streamhouse.server.iceberg;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.storage.lake.Warehouse;
import io.streamhouse.storage.lake.iceberg.IcebergMetadata;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.ListTablesResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/**
 * One principal's Iceberg tables. A schema is a namespace, and names match exactly.
 *
 * @param fresh whether a table is first brought up to what its source has committed
 */
record RestCatalog(Catalog catalog, Warehouse warehouse, Principal principal, boolean fresh) {
    ListNamespacesResponse namespaces(@Nullable String parent, Paging paging) {
        if (parent != null && !parent.isEmpty()) {
            requireNamespace(parent);
            return ListNamespacesResponse.builder().build();
        }
        Paging.Page page = paging.of(schemas());
        return ListNamespacesResponse.builder()
                .addAll(page.names().stream().map(Namespace::of).toList())
                .nextPageToken(page.next())
                .build();
    }

    GetNamespaceResponse namespace(String name) {
        requireNamespace(name);
        return GetNamespaceResponse.builder().withNamespace(Namespace.of(name)).build();
    }

    ListTablesResponse tables(String namespace, Paging paging) {
        Paging.Page page = paging.of(tablesIn(namespace)
                .filter(table ->
                        table.lake().layout().format() == LakeFormat.ICEBERG && table.state() != Table.State.REFUSED)
                .map(table -> table.name().table()));
        return ListTablesResponse.builder()
                .addAll(page.names().stream()
                        .map(name -> TableIdentifier.of(namespace, name))
                        .toList())
                .nextPageToken(page.next())
                .build();
    }

    Table find(String namespace, String name) {
        catalog.guard().noteHidden(principal, new TableName(namespace, name)::equals);
        Table table = tablesIn(namespace)
                .filter(each -> each.name().table().equals(name))
                .findAny()
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.TABLE_NOT_FOUND,
                        "There is no table " + namespace + "." + name,
                        "Names match in their exact letter case."));
        if (table.lake().layout().format() != LakeFormat.ICEBERG) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_FOUND,
                    table.name() + " is not an Iceberg table",
                    "Read it as a Paimon table, or set its option lake to 'iceberg'.");
        }
        return table;
    }

    LoadTableResponse load(String namespace, String name, Runnable checkCancelled) {
        Table table = find(namespace, name);
        if (fresh) {
            catalog.syncs().syncTable(principal, table, checkCancelled);
            table = find(namespace, name);
        }
        TableName found = table.name();
        // The read plan is the catalog's leave to read the warm tier, and says why not.
        catalog.reads()
                .plan(new Session(principal, null, Tier.WARM, null), List.of(new TableReference(namespace, name)))
                .close();
        TableMetadata metadata = IcebergMetadata.current(warehouse, table.lake())
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.TABLE_NOT_READY, found + " has no warm tier yet", "Try again in a few seconds."));
        return LoadTableResponse.builder().withTableMetadata(metadata).build();
    }

    private Stream<Table> tablesIn(String namespace) {
        requireNamespace(namespace);
        return catalog.reads().tables(principal).stream()
                .filter(table -> table.name().schema().equals(namespace));
    }

    private Stream<String> schemas() {
        return catalog.reads().tables(principal).stream()
                .map(table -> table.name().schema());
    }

    private void requireNamespace(String name) {
        if (schemas().noneMatch(name::equals)) {
            catalog.guard().noteHidden(principal, table -> table.schema().equals(name));
            throw new StreamhouseException(
                    ErrorCode.SCHEMA_NOT_FOUND,
                    "There is no namespace " + name,
                    "Each schema that has a table is a namespace.");
        }
    }
}
