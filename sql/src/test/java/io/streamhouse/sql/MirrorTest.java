package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.Generation;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MirrorTest {
    @TempDir
    static Path directory;

    private static House house;

    @BeforeAll
    static void open() throws Exception {
        house = new House(directory, SqlLimits.DEFAULT, 1L << 30);
    }

    @AfterAll
    static void close() throws SQLException {
        house.close();
    }

    @ParameterizedTest
    @MethodSource("io.streamhouse.sql.TypesTest#values")
    void holdsEveryTypeExactly(String type, Object value, String literal, String shown) throws Exception {
        Generation table = house.generation(2, "k " + type, "n INTEGER", "many " + type + "[]", "v VARCHAR");
        List<Object> many = Arrays.asList(value, null);
        house.upsert(table, 1, value, 1, many, "old");
        house.upsert(table, 1, value, 2, many, "old");
        LakeSnapshot lake = house.snapshot(
                table,
                2,
                List.of(house.file(
                        table, "SELECT %s, range, [%1$s, NULL], 'old' FROM range(1, 3)".formatted(literal))));
        house.pin("shop.typed", table, lake, 1);
        house.awaitMirror("typed");
        house.upsert(table, 2, value, 2, many, "new");
        house.pin("shop.typed", table, lake, 2);

        assertThat(house.rows("SELECT k, many, v FROM typed WHERE k = " + literal + " ORDER BY n"))
                .containsExactly(
                        "[%s, [%1$s, null], old]".formatted(shown), "[%s, [%1$s, null], new]".formatted(shown));
        assertThat(house.isMirrored("typed")).isTrue();
    }

    @Test
    void aRunningQueryKeepsItsCutAndAnOlderCutReadsTheLake() throws Exception {
        int rows = 300_000;
        Generation table = house.generation(1, "id INTEGER", "v VARCHAR");
        LakeSnapshot lake =
                house.snapshot(table, 0, List.of(house.file(table, "SELECT range, '1' FROM range(" + rows + ")")));
        house.upsert(table, 1, rows, "not a number");
        house.pin("shop.t", table, lake, 1);
        var first = house.pinned("shop.t").tail().to();
        house.awaitMirror("t");

        try (Answer running = house.open("FROM t")) {
            house.upsert(table, 2, rows, "2");
            house.pin("shop.t", table, lake, 2);
            assertThat(house.rows("SELECT id FROM t WHERE CAST(v AS INTEGER) = 2"))
                    .containsExactly("[300000]");
            assertThat(House.rows(running.result())).hasSize(rows + 1).contains("[300000, not a number]");
        }
        house.pin("shop.t", table, lake, first, 1);
        assertThat(house.rows("SELECT max(v) FROM t")).containsExactly("[not a number]");

        house.sql.dropCachedRows();
        assertThat(directory.resolve("scratch/mirrors")).isEmptyDirectory();
    }

    @Test
    void oneThatDisagreesWithTheLogIsGivenUp() throws Exception {
        Generation table = house.generation(1, "id INTEGER", "v VARCHAR");
        house.upsert(table, 1, 1, "not in the lake");
        LakeSnapshot lake = house.snapshot(table, 1, List.of(house.file(table, "SELECT 2, 'other'")));
        house.pin("shop.odd", table, lake, 1);
        house.awaitMirror("odd");
        house.upsert(table, 2, 1, "new");
        house.pin("shop.odd", table, lake, 2);

        assertThat(house.rows("FROM odd ORDER BY 1")).containsExactly("[1, new]", "[2, other]");
        assertThat(house.isMirrored("odd")).isFalse();
    }
}
