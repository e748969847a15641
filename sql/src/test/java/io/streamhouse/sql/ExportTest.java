package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Generation;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportTest {
    @TempDir
    Path directory;

    @Test
    void keepsTypesAndOrderAndLeavesNothingBehind() throws Exception {
        try (House house = new House(directory, SqlLimits.DEFAULT);
                Connection other = DriverManager.getConnection("jdbc:duckdb:")) {
            Generation items = house.generation(1, "id BIGINT", "price DECIMAL(5,2)");
            house.upsert(items, 1, Long.MAX_VALUE, new BigDecimal("1.50"));
            house.upsert(items, 1, 2L, null);
            house.pin("shop.items", items, null, 1);
            String query =
                    "SELECT id, price AS \"it's \"\"odd\", sum(id) OVER () AS total, {'n': [total]} AS nested FROM items ORDER BY id DESC -- end";
            try (Export export = house.sql.export(House.SHOP, query, null, new Cancellation());
                    ResultSet row = other.createStatement()
                            .executeQuery("SELECT concat_ws(' ', typeof(\"it's \"\"odd\"), total, nested) FROM "
                                    + SqlText.string(export.file().toString()))) {
                assertThat(export.rows()).isEqualTo(2);
                assertThat(row.next()).isTrue();
                assertThat(row.getString(1)).isEqualTo("DECIMAL(5,2) 9223372036854775809 {'n': [9223372036854775809]}");
                assertThat(house.failure("FROM " + SqlText.string(export.file().toString())))
                        .isNotNull();
            }
            for (String refused : List.of(
                    "SELECT CASE WHEN range < 500000 THEN '1' ELSE 'x' END::INTEGER FROM range(600000)",
                    "SELECT 1) TO 'elsewhere' --",
                    "SELECT 1; SELECT 2",
                    "SHOW TABLES")) {
                assertThatThrownBy(() -> house.sql.export(House.SHOP, refused, null, new Cancellation()))
                        .isInstanceOf(StreamhouseException.class);
            }
            assertThat(Export.directory(directory.resolve("scratch"))).isEmptyDirectory();
        }
    }
}
