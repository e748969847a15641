package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.lake.LakeScan;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every type gives the same exact value from the lake, from the tail and from a lookup, alone and in a list. */
class TypesTest extends WithShop {
    private static final long DAY = 86_400_000_000L;

    static Stream<Arguments> values() {
        String wide = "-9999999999999999999999999999.9999999999";
        String uuid = "f0000000-0000-0000-8000-000000000001";
        return Stream.of(
                value("BOOLEAN", true, "true", "true"),
                value("SMALLINT", -32_768, "-32768", "-32768"),
                value("INTEGER", Integer.MIN_VALUE, "-2147483648", "-2147483648"),
                value("BIGINT", Long.MAX_VALUE, "9223372036854775807", "9223372036854775807"),
                value("REAL", 0.1f, "0.1", "0.1"),
                value("DOUBLE", Double.NaN, "NaN", "NaN"),
                value("DOUBLE", Double.NEGATIVE_INFINITY, "-inf", "-Infinity"),
                value("DOUBLE", Double.MIN_VALUE, "4.9e-324", "4.9E-324"),
                value("DECIMAL(2,2)", new BigDecimal("0.00"), "0", "0.00"),
                value("DECIMAL(12,2)", new BigDecimal("-0.05"), "-0.05", "-0.05"),
                value("DECIMAL(38,10)", new BigDecimal(wide), wide, wide),
                value("VARCHAR", "", "", ""),
                value("VARCHAR", "größer als zwölf 😀'", "größer als zwölf 😀'", "größer als zwölf 😀'"),
                value("BLOB", new byte[] {0, -1}, "\\x00\\xFF", "x00ff"),
                value("BLOB", new byte[0], "", "x"),
                value("UUID", UUID.fromString(uuid), uuid, uuid),
                value("DATE", -719_162, "0001-01-01", "0001-01-01"),
                value("DATE", -719_163, "0001-12-31 (BC)", "0000-12-31"),
                value("DATE", 2_932_897, "10000-01-01", "+10000-01-01"),
                value("DATE", Integer.MAX_VALUE, "infinity", "infinity"),
                value("DATE", -Integer.MAX_VALUE, "-infinity", "-infinity"),
                value("TIME", DAY - 1, "23:59:59.999999", "23:59:59.999999"),
                value("TIMESTAMP", 0L, "1970-01-01", "1970-01-01T00:00:00"),
                value("TIMESTAMP", -1L, "1969-12-31 23:59:59.999999", "1969-12-31T23:59:59.999999"),
                value("TIMESTAMP", -719_529 * DAY, "0002-12-31 (BC)", "-0001-12-31T00:00:00"),
                value("TIMESTAMP", Long.MAX_VALUE, "infinity", "infinity"),
                value("TIMESTAMPTZ", -141_432 * DAY, "1582-10-10 02:00:00+02", "1582-10-10T00:00:00Z"),
                value("TIMESTAMPTZ", -Long.MAX_VALUE, "-infinity", "-infinity"));
    }

    private static Arguments value(String type, Object value, String literal, String shown) {
        return Arguments.of(type, value, "CAST(" + SqlText.string(literal) + " AS " + type + ")", shown);
    }

    @ParameterizedTest
    @MethodSource("values")
    void isExactOnEveryPath(String type, Object value, String literal, String shown) throws Exception {
        Generation table = shop.generation(1, "id INTEGER", "one " + type, "many " + type + "[]");
        LakeScan.DataFile file = shop.file(
                table, "VALUES (1, %s, [%s, NULL]), (3, NULL, []), (5, NULL, NULL)".formatted(literal, literal));
        shop.upsert(table, 1, 2, value, Arrays.asList(value, null));
        shop.upsert(table, 1, 4, null, List.of());
        shop.upsert(table, 1, 6, null, null);
        shop.pin("shop.typed", table, shop.snapshot(table, 0, List.of(file)), 1);

        String full = "[" + shown + ", [" + shown + ", null]]";
        assertThat(shop.rows("SELECT one, many FROM typed ORDER BY id"))
                .containsExactly(full, full, "[null, []]", "[null, []]", "[null, null]", "[null, null]");
        assertThat(shop.rows("SELECT one, many FROM typed WHERE id = 2")).containsExactly(full);
        assertThat(shop.rows("SELECT count(*) FROM typed WHERE one = " + literal))
                .containsExactly("[2]");
        assertThat(shop.rows("DESCRIBE SELECT one FROM typed")).containsExactly("[one, " + type + ", false]");

        DataType one = DataType.parse(type);
        Condition only = new Condition("one", List.of(Condition.Range.only(one, value)), false);
        Condition from = new Condition("one", List.of(Condition.Range.of(one, value, true, null, false)), false);
        ScanRequest scan =
                new ScanRequest(Reading.latest("shop", "typed"), List.of("one", "many"), List.of(only, from), null);
        String stored = House.text(List.of(value, Arrays.asList(value, null)));
        assertThat(shop.rows(RowSplit.whole(scan), List.of(one, new DataType.ListOf(one))))
                .filteredOn(row -> !row.startsWith("[null"))
                .containsExactly(stored, stored);
    }

    @ParameterizedTest
    @MethodSource("values")
    void hidesTheLakesVersionAsAKey(String type, Object value, String literal, String shown) throws Exception {
        Generation table = shop.generation(1, "k " + type, "v VARCHAR");
        shop.upsert(table, 1, value, "old");
        LakeSnapshot lake = shop.snapshot(table, 1, List.of(shop.file(table, "SELECT " + literal + ", 'old'")));
        shop.upsert(table, 2, value, "new");
        shop.pin("shop.keyed", table, lake, 2);
        assertThat(shop.rows("FROM keyed")).containsExactly("[" + shown + ", new]");
    }

    @Test
    void keepsTheEndOfTheDay() {
        Generation table = shop.generation(1, "t TIME", "many TIME[]");
        shop.upsert(table, 1, DAY, List.of(DAY));
        shop.pin("shop.times", table, null, 1);
        assertThat(shop.rows("SELECT t, many[1] FROM times")).containsExactly("[24:00:00, 24:00:00]");
        assertThatThrownBy(() -> shop.rows("SELECT many FROM times"))
                .hasMessageContaining("24:00:00 cannot be returned");
    }

    @Test
    void takesAnyColumnName() throws Exception {
        Generation table = shop.generation(
                1,
                "File_Row_Number INTEGER",
                "file_index INTEGER",
                "a\"b.c INTEGER",
                "c0 INTEGER",
                "log_offset INTEGER");
        shop.upsert(table, 1, 7, 0, 0, 0, 0);
        List<LakeScan.DataFile> files = List.of(
                shop.file(table, "VALUES (5, 1, 1, 1, 1), (0, 1, 2, 3, 4), (7, 0, 0, 0, 0)", 0),
                shop.file(table, "VALUES (1, 0, 2, 3, 4), (6, 1, 1, 1, 1)", 1));
        shop.upsert(table, 2, 7, 1, 2, 3, 4);
        shop.pin("shop.Odd \"näme", table, shop.snapshot(table, 1, files), 2);
        assertThat(shop.rows("FROM \"Odd \"\"näme\" ORDER BY file_row_number"))
                .containsExactly("[0, 1, 2, 3, 4]", "[1, 0, 2, 3, 4]", "[7, 1, 2, 3, 4]");
        assertThat(shop.splitRows("Odd \"näme", List.of("File_Row_Number", "file_index")))
                .containsExactly("[0, 1]", "[1, 0]", "[7, 1]");
    }
}
