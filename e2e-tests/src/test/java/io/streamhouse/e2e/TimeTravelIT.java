package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** AS OF and point-in-time joins, against what Postgres really held. */
class TimeTravelIT {
    private static final String STAFF =
            "SELECT e.id, d.name FROM employee e JOIN department d ON e.dept = d.dept ORDER BY 1";
    private static final String SCHEMA = """
            CREATE TABLE department (dept int PRIMARY KEY, name text); CREATE TABLE employee (id int PRIMARY KEY, dept int);
            CREATE TABLE visit (n serial PRIMARY KEY, id int, at timestamptz, truth text);
            INSERT INTO department VALUES (10, 'Engineering'), (20, 'Platform'), (30, 'Sales');
            INSERT INTO employee SELECT g, 10 FROM generate_series(1, 12) g""";

    /** Each visit notes what the join must find. */
    private static final String VISITS = """
            INSERT INTO visit (id, at, truth) SELECT g, clock_timestamp(), name
            FROM generate_series(1, 15) g LEFT JOIN employee e ON e.id = g LEFT JOIN department USING (dept)""";

    private static final String JOINED = """
            SELECT n, name FROM visit v LEFT JOIN employee FOR SYSTEM_TIME AS OF v.at AS e ON e.id = v.id
            LEFT JOIN department FOR SYSTEM_TIME AS OF v.at AS d USING (dept) ORDER BY n""";

    private record Moment(Replica replica, String time, List<List<String>> staff) {}

    @Test
    void everyPastStateReadsBackFromEveryTierOfBothLakesAfterAKill() {
        try (Replica iceberg = new Replica(SCHEMA);
                Replica paimon = new Replica(SCHEMA)) {
            iceberg.start("lake = 'iceberg'");
            paimon.start("lake = 'paimon'");
            List<Replica> both = List.of(iceberg, paimon);
            Random random = new Random(Long.getLong("streamhouse.time-travel.seed", 1015));
            List<Moment> moments = new ArrayList<>();
            for (int turn = 0; turn < 16; turn++) {
                if (turn == 8) {
                    iceberg.house.kill();
                } else if (turn == 11) {
                    iceberg.house.restart();
                }
                for (Replica replica : both) {
                    replica.write(transaction(random, turn), VISITS);
                    moments.add(new Moment(
                            replica,
                            replica.inSource("SELECT clock_timestamp()").get(0).get(0),
                            replica.inSource(STAFF)));
                    if (turn == 3 || turn == 6) {
                        replica.sql(turn == 3 ? "SYNC $source TO COLD" : "SYNC $source TO WARM");
                    }
                }
            }
            for (String tier : List.of("", " TO COLD")) {
                for (Replica replica : both) {
                    replica.sql("SYNC $source" + tier);
                    assertThat(replica.sql(JOINED).rows())
                            .isEqualTo(replica.inSource("SELECT n, truth FROM visit ORDER BY n"));
                }
                for (Moment moment : moments) {
                    assertThat(moment.replica()
                                    .sql(STAFF + " AS OF '" + moment.time() + "'")
                                    .rows())
                            .as("as of %s after SYNC%s", moment.time(), tier)
                            .isEqualTo(moment.staff());
                }
            }
            for (Replica replica : both) {
                assertThat(replica.sql("EXPLAIN FROM \"employee$history\" WHERE id = 1")
                                .column("plan"))
                        .anyMatch(line -> line.contains("history: reads"));
                assertThat(replica.sql("FROM \"department$history\" WHERE name = 'half done'")
                                .rows())
                        .isEmpty();
                replica.write("UPDATE department SET name = 'last'");
                assertThat(replica.sql(STAFF + " AS OF now()").rows()).isEqualTo(replica.inSource(STAFF));
                assertThat(replica.refusal(STAFF + " AS OF '2001-01-01'").code())
                        .isEqualTo("TIME_NOT_KEPT");
                assertThat(replica.refusal(STAFF + " AS OF now() + INTERVAL 1 HOUR")
                                .code())
                        .isEqualTo("TIME_NOT_KEPT");
            }
        }
    }

    private static String transaction(Random random, int turn) {
        int dept = 10 + 10 * random.nextInt(3);
        return (turn == 5 || turn == 9
                        ? "TRUNCATE employee; INSERT INTO employee SELECT g, 20 FROM generate_series(3, 9) g; "
                        : "")
                + """
                UPDATE department SET name = 'half done' WHERE dept = %1$s; UPDATE employee SET dept = %1$s WHERE id %% 3 = %2$s;
                DELETE FROM employee WHERE id = %3$s; INSERT INTO employee VALUES (%4$s, 30) ON CONFLICT DO NOTHING;
                UPDATE department SET name = 'team %5$s' WHERE dept = %1$s""".formatted(dept, random.nextInt(3), random.nextInt(15), random.nextInt(15), turn);
    }

    @Test
    void anEmployeeIsInTheDepartmentOfTheTimeAskedFor() {
        Streamhouse house = Shared.streamhouse();
        house.sql("""
                CREATE SCHEMA staff; USE staff;
                CREATE TABLE employee (id INT PRIMARY KEY, dept INT, since TIMESTAMP) WITH (event_time = 'since');
                CREATE TABLE department (dept INT PRIMARY KEY, name TEXT, since DATE) WITH (event_time = 'since', lake = 'paimon');
                UPSERT INTO department VALUES (10, 'Engineering', '2031-05-06'), (20, 'Platform', '2031-05-06');
                UPSERT INTO employee VALUES (1, 20, '2031-05-06 11:00:00');
                UPSERT INTO employee VALUES (1, 10, '2031-05-06 10:00:00')""");
        for (String tier : List.of("", " TO COLD")) {
            house.sql("SYNC staff" + tier);
            assertThat(Stream.of("09:59", "10:15", "11:00")
                            .map(time -> house.sql("USE staff; " + STAFF + " AS OF '2031-05-06 " + time + "'")
                                    .column("name")))
                    .containsExactly(List.of(), List.of("Engineering"), List.of("Platform"));
        }
        house.sql("DROP SCHEMA staff CASCADE");
    }

    @Test
    void theExampleTrainingSetHasNoLeak() {
        Streamhouse house = Shared.streamhouse();
        String script =
                Distribution.checkout().resolve("sql/examples/training-set.sql").toString();
        Distribution.Outcome outcome = house.command("sql", "-f", script, "--format", "csv");
        assertThat(outcome.out().lines())
                .as(outcome.toString())
                .endsWith(
                        "id,yearly,income_age_days,missed_payments,defaulted",
                        "1,52000,35,0,false",
                        "2,38000,47,0,true",
                        "3,55000,32,0,false",
                        "4,,,,false",
                        "5,61000,30,0,false");
        house.sql("DROP SCHEMA lending CASCADE");
    }
}
