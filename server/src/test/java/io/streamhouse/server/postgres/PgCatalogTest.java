package io.streamhouse.server.postgres;

import static io.streamhouse.server.postgres.Port.rows;
import static io.streamhouse.server.postgres.Port.state;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The catalog as pgJDBC and people ask for it. */
class PgCatalogTest {
    @TempDir
    static Path directory;

    private static Port port;

    @AfterAll
    static void stop() throws IOException, SQLException {
        port.close();
    }

    @BeforeAll
    static void start() throws IOException {
        port = new Port(directory);
        port.bench.run(
                "CREATE SCHEMA empty; CREATE TABLE orders (region VARCHAR, id BIGINT, total DECIMAL(8,2), tags VARCHAR[] NOT NULL, seen TIMESTAMPTZ, PRIMARY KEY (id, region)); CREATE TABLE \"It's odd\" (\"A b\" INTEGER PRIMARY KEY)");
    }

    @Test
    void pgJdbcReadsTheMetadata() throws SQLException {
        try (Connection connection = port.connect("")) {
            DatabaseMetaData metadata = connection.getMetaData();
            assertThat(rows(metadata.getCatalogs())).isEqualTo("default");
            assertThat(rows(metadata.getSchemas(), "TABLE_SCHEM")).isEqualTo("app; empty; pg_catalog");
            assertThat(rows(metadata.getTables(null, "app", "%", new String[] {"TABLE"}), "TABLE_NAME", "TABLE_TYPE"))
                    .isEqualTo("It's odd, TABLE; orders, TABLE");
            assertThat(rows(metadata.getColumns(null, "app", "orders", "%"), "COLUMN_NAME", "TYPE_NAME", "IS_NULLABLE"))
                    .isEqualTo(
                            "region, text, NO; id, int8, NO; total, numeric, YES; tags, _text, NO; seen, timestamptz, YES");
            assertThat(rows(metadata.getColumns(null, null, "orders", "total"), "COLUMN_SIZE", "DECIMAL_DIGITS"))
                    .isEqualTo("8, 2");
            assertThat(rows(metadata.getPrimaryKeys(null, "app", "orders"), "COLUMN_NAME", "KEY_SEQ"))
                    .isEqualTo("id, 1; region, 2");
            assertThat(rows(metadata.getTypeInfo(), "TYPE_NAME")).contains("int4", "uuid", "_text");
            assertThat(rows(metadata.getImportedKeys(null, "app", "orders"))).isEmpty();
            assertThat(rows(metadata.getProcedures(null, null, "%"))).isEmpty();
            assertThat(rows(metadata.getIndexInfo(null, "app", "orders", false, true), "COLUMN_NAME"))
                    .isEqualTo("id; region");
            assertThat(metadata.getDefaultTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
            assertThat(metadata.getSQLKeywords()).contains("qualify");
            connection.setSchema("app");
            assertThat(connection.getSchema()).isEqualTo("app");
            assertThat(rows(
                            connection.createStatement().executeQuery("SELECT version(), current_user"),
                            "version",
                            "current_user"))
                    .isEqualTo("PostgreSQL 14.0 (Streamhouse), admin");
        }
    }

    @Test
    void aRegclassIsFoundAsInPostgres() throws SQLException {
        port.bench.run(
                "CREATE TABLE empty.\"Mixed\" (a INT); CREATE TABLE empty.\"a.\"\"b\" (a INT); CREATE TABLE empty.orders (a INT)");
        try (Connection admin = port.connect("")) {
            String query = "SELECT relnamespace::regnamespace, relname FROM pg_class WHERE oid = '%s'::regclass";
            for (String name : List.of("\"Mixed\"", "EMPTY.\"Mixed\"", " default . \"empty\" . \"Mixed\" ")) {
                assertThat(rows(admin, query.formatted(name))).isEqualTo("empty, Mixed");
            }
            assertThat(rows(admin, query.formatted("\"a.\"\"b\""))).isEqualTo("empty, a.\"b");
            Map.of(
                            "Mixed",
                            "42P01",
                            "\"mixed\"",
                            "42P01",
                            "app.\"ORDERS\"",
                            "42P01",
                            "orders",
                            "42P09",
                            "app.",
                            "42602",
                            "\"app",
                            "42602",
                            "other.app.orders",
                            "0A000")
                    .forEach((name, expected) -> assertThat(state(() -> rows(admin, query.formatted(name))))
                            .as(name)
                            .isEqualTo(expected));
            admin.setSchema("empty");
            assertThat(rows(admin, query.formatted("ORDERS"))).isEqualTo("empty, orders");
            assertThat(rows(admin, query.formatted("app.orders_pkey"))).isEqualTo("app, orders_pkey");
        } finally {
            port.bench.run("DROP SCHEMA empty CASCADE; CREATE SCHEMA empty");
        }
    }

    @Test
    void informationSchemaShowsOnlyThePrincipalsTables() throws SQLException {
        String query =
                "SELECT columns.column_name, data_type FROM information_schema.tables t JOIN information_schema.columns USING (table_name) WHERE table_name ~ 'odd'";
        try (Connection admin = port.connect("");
                Connection guest = Port.connect(port.server, "other", "guest", "elsewhere")) {
            assertThat(rows(admin, query)).isEqualTo("A b, integer");
            assertThat(rows(admin, "SELECT count(*) FROM pg_attribute WHERE attrelid = 'app.orders'::regclass"))
                    .isEqualTo("5");
            assertThat(rows(guest, query)).isEmpty();
            assertThat(rows(guest, "SELECT count(*) FROM pg_class")).isEqualTo("0");
            assertThat(rows(guest, "SELECT nspname FROM pg_namespace")).isEqualTo("pg_catalog");
            assertThat(state(() -> rows(admin, "SELECT * FROM pg_catalog.pg_shadow")))
                    .isEqualTo("42P01");
            assertThat(state(() -> rows(admin, "SELECT (oid FROM pg_class"))).isEqualTo("42601");
            assertThat(rows(admin, "SHOW TABLES FROM sys")).doesNotContain("pg_");
        }
    }
}
