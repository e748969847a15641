package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.options.Options;
import org.junit.jupiter.api.Test;

/** The REST catalog through Iceberg's own client and reader, and what else StarRocks relies on. */
class IcebergRestIT {
    private static final String ODD = "a/b c+d%é.e";

    @Test
    void icebergsClientListsAndReadsTheTables() throws IOException {
        try (Replica replica = new Replica("""
                CREATE TABLE orders (id int PRIMARY KEY, note text); INSERT INTO orders VALUES (1, 'a'), (2, 'b');
                CREATE TABLE "%s" (id int PRIMARY KEY, note text); CREATE TABLE other (id int PRIMARY KEY); CREATE TABLE keyless (n int)""".formatted(ODD))) {
            replica.start("warm = '1h'");
            replica.sql("ALTER TABLE other SET (lake = 'paimon'); SYNC $source TO WARM");
            Namespace schema = Namespace.of(replica.name);
            TableIdentifier orders = TableIdentifier.of(schema, "orders");
            try (RESTCatalog plain = connect(replica, "warehouse", "default", "token", replica.house.token());
                    RESTCatalog fresh = connect(
                            replica, "warehouse", "default$fresh", "credential", "admin:" + replica.house.token())) {
                assertThat(plain.listNamespaces()).contains(schema);
                assertThat(plain.listNamespaces(schema)).isEmpty();
                assertThat(plain.listTables(schema))
                        .extracting(TableIdentifier::name)
                        .containsExactly(ODD, "orders");
                assertThat(plain.tableExists(orders) && plain.namespaceExists(schema))
                        .isTrue();
                assertThat(plain.tableExists(TableIdentifier.of(schema, "none")))
                        .isFalse();
                assertThat(rows(plain.loadTable(TableIdentifier.of(schema, ODD))))
                        .isEmpty();

                replica.write(
                        "UPDATE orders SET note = 'c' WHERE id = 1; DELETE FROM orders WHERE id = 2; INSERT INTO orders VALUES (3, NULL)");
                assertThat(rows(plain.loadTable(orders))).containsExactlyInAnyOrder("1 a", "2 b");
                assertThat(rows(fresh.loadTable(orders))).containsExactlyInAnyOrder("1 c", "3 null");

                assertThatThrownBy(() -> plain.listTables(Namespace.of("none")))
                        .isInstanceOf(NoSuchNamespaceException.class);
                assertThatThrownBy(() -> plain.loadTable(TableIdentifier.of(schema, "other")))
                        .isInstanceOf(NoSuchTableException.class)
                        .hasMessageContaining("Paimon");
                assertThatThrownBy(() -> plain.loadTable(TableIdentifier.of(schema, "keyless")))
                        .hasMessageContaining("no primary key");
                assertThatThrownBy(() -> plain.dropTable(orders)).isInstanceOf(UnsupportedOperationException.class);
                replica.sql("ALTER SOURCE $source PAUSE");
                assertThatThrownBy(() -> fresh.loadTable(orders)).hasMessageContaining("paused");
            }
            assertThatThrownBy(() -> connect(replica, "warehouse", "default", "token", "wrong"))
                    .isInstanceOf(NotAuthorizedException.class);
            assertThatThrownBy(() -> connect(replica, "warehouse", "default", "credential", "admin:wrong"))
                    .isInstanceOf(NotAuthorizedException.class);
            assertThatThrownBy(() -> connect(replica, "warehouse", "none", "token", replica.house.token()))
                    .hasMessageContaining("no warehouse none");
            String path = "/iceberg/v1/default/namespaces/" + replica.name + "/tables";
            assertThat(replica.house
                            .send(replica.house.authorized(path + "/orders").DELETE())
                            .statusCode())
                    .isEqualTo(403);
            assertThat(replica.house
                            .send(replica.house.authorized(path + "?pageToken=&pageSize=0"))
                            .statusCode())
                    .isEqualTo(400);
        }
    }

    @Test
    void paimonsFileSystemCatalogFindsAndReadsATable() throws Exception {
        try (Replica replica =
                new Replica("CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1), (2)")) {
            replica.start("lake = 'paimon'");
            replica.write("DELETE FROM orders WHERE id = 1");
            replica.sql("SYNC $source TO WARM");
            Path folder =
                    Path.of(replica.system("tables", "orders", "warm_location").get(0));
            String workspace =
                    replica.house.dataDirectory().resolve("warehouse/default").toString();
            try (var paimon = CatalogFactory.createCatalog(
                    CatalogContext.create(Options.fromMap(Map.of("warehouse", workspace))))) {
                assertThat(paimon.listTables(replica.name))
                        .contains(folder.getFileName().toString());
                var read = paimon.getTable(Identifier.create(
                                replica.name, folder.getFileName().toString()))
                        .newReadBuilder();
                List<Integer> ids = new ArrayList<>();
                read.newRead().createReader(read.newScan().plan()).forEachRemaining(row -> ids.add(row.getInt(0)));
                assertThat(ids).containsExactly(2);
            }
        }
    }

    private static RESTCatalog connect(Replica replica, String key, String value, String secretKey, String secret) {
        RESTCatalog catalog = new RESTCatalog();
        catalog.setConf(new Configuration());
        catalog.initialize(
                "lake",
                Map.of("uri", replica.house.url() + "/iceberg", "rest-page-size", "1", key, value, secretKey, secret));
        return catalog;
    }

    private static List<String> rows(Table table) throws IOException {
        List<String> rows = new ArrayList<>();
        try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
            records.forEach(record -> rows.add(record.get(0) + " " + record.get(1)));
        }
        return rows;
    }
}
