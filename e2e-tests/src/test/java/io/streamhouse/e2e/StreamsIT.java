package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamsIT {
    private final Streamhouse house = Shared.streamhouse();

    @AfterEach
    void dropSchema() {
        Shared.streamhouse().sql("DROP SCHEMA IF EXISTS flow CASCADE");
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void isAppendedToTrimmedAndTiered(String lake) {
        house.sql("CREATE SCHEMA flow; CREATE STREAM flow.clicks (n INT NOT NULL, page TEXT DEFAULT 'home')"
                + " WITH (dedup_key = 'n', max_length = 100, lake = '" + lake + "')");
        assertThat(house.sql("INSERT INTO flow.clicks (n) SELECT range % 150 FROM range(200)")
                        .number())
                .isEqualTo(150);
        house.sql(
                "SYNC flow TO WARM; ALTER STREAM flow.clicks ADD m INT DEFAULT 5; ALTER STREAM flow.clicks RENAME n TO k");
        house.sql("ALTER STREAM flow.clicks ALTER k TYPE BIGINT; ALTER STREAM flow.clicks SET (max_length = 3)");
        assertThat(house.sql("INSERT INTO flow.clicks VALUES (0, 'trimmed, and yet a repeat', 1), (150, 'last', 6)")
                        .number())
                .isOne();
        for (String tier : List.of("hot", "warm", "cold")) {
            house.sql("SYNC flow TO " + tier);
            assertThat(house.sql("SELECT * FROM flow.clicks ORDER BY k", Map.of("tier", tier))
                            .rows())
                    .containsExactly(
                            List.of("148", "home", "5"), List.of("149", "home", "5"), List.of("150", "last", "6"));
            assertThat(house.sql("SELECT _entry FROM flow.clicks WHERE _id LIKE '%-%' ORDER BY 1", Map.of("tier", tier))
                            .column("_entry"))
                    .containsExactly("149", "150", "151");
        }
        assertThat(house.sql("EXPLAIN FROM flow.\"clicks$cold\"").rows().toString())
                .contains("3 rows, 0 deleted");

        house.sql("ALTER STREAM flow.clicks SET (retention = '1s'); INSERT INTO flow.clicks (k) VALUES (151)");
        Await.until(
                "the entries are too old",
                () -> house.sql("SELECT count(*) FROM flow.clicks").number() == 0);
        house.sql("DROP STREAM flow.clicks");
        assertThat(house.refusal("FROM flow.clicks").code()).isEqualTo("TABLE_NOT_FOUND");
    }

    @Test
    void refusesWhatAStreamCannotDo() {
        house.sql(
                "CREATE SCHEMA flow; CREATE STREAM flow.s (n INT, seen TIMESTAMP) WITH (event_time = 'seen', lateness = '5s');"
                        + "CREATE STREAM flow.free; INSERT INTO flow.s VALUES (1, '2031-05-06'); INSERT INTO flow.free VALUES ('{\"a\": 1}')");
        """
        INSERT INTO flow.s VALUES (2, '2031-05-06'), ('x', '2031-05-06') => column n
        INSERT INTO flow.s (n) VALUES (2) => column seen
        INSERT INTO flow.s (_id) VALUES ('1-1') => no column _id
        INSERT INTO flow.free VALUES ('[1]') => JSON object
        UPSERT INTO flow.s VALUES (2, '2031-05-06') => no primary key
        UPDATE flow.s SET n = 2 => is a stream
        DELETE FROM flow.s => is a stream
        ERASE FROM flow.s WHERE n = 1 => is a stream
        ALTER STREAM flow.s DROP seen => event_time
        ALTER STREAM flow.s SET (event_time = 'n') => fixed
        ALTER STREAM flow.s SET (history = '1d') => no option history
        ALTER STREAM flow.s SET (max_length = 0) => number of entries
        ALTER STREAM flow.free ADD n INT => free fields
        CREATE STREAM flow.s => already
        CREATE STREAM flow.t (n INT) WITH (event_time = 'n') => event_time
        CREATE STREAM flow.t (n INT) WITH (lateness = '1s') => needs an event_time
        CREATE STREAM flow.t (n INT) WITH (dedup_key = 'm') => no column m
        CREATE STREAM flow.t (n INT) WITH (dedup_window = '1m') => needs a dedup_key
        CREATE STREAM flow.t (_id INT) => column _id""".lines()
                .map(line -> line.split(" => ", -1))
                .forEach(pair -> assertThat(house.refusal(pair[0])).as(pair[0]).hasMessageContaining(pair[1]));
        assertThat(house.sql("SELECT n, fields ->> 'a' FROM flow.s, flow.free").rows())
                .containsExactly(List.of("1", "1"));
        house.sql("TRUNCATE flow.s; INSERT INTO flow.s VALUES (2, '2031-05-06')");
        assertThat(house.sql("SELECT _entry, n FROM flow.s").rows()).containsExactly(List.of("2", "2"));
    }
}
