package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Real psql on the Postgres port, against what it prints for the source itself. */
class PsqlIT {
    @Test
    void aReplicaPrintsAsItsSourceDoes() {
        try (Replica replica = new Replica("""
CREATE TABLE item (id int PRIMARY KEY, total numeric(8,2), paid boolean, r real, d float8, day date,
  seen timestamptz, bytes bytea, tags text[], code uuid);
INSERT INTO item VALUES (1, 9.50, true, 1234567, 2e-3, '0044-03-15 BC', '2031-05-06 10:15:00.25+02', '\\x00ff',
  '{"a b",NULL,"",é}', gen_random_uuid()), (2, NULL, false, 'NaN', 1e15, 'infinity', NULL, '', '{}', NULL)""")) {
            replica.start();
            String house = "postgresql://admin:%s@127.0.0.1:%d/default?options=-cschema%%3D%s"
                    .formatted(replica.house.token(), replica.house.url().getPort() + 1, replica.name);
            Map.of(
                            "\\dn",
                            replica.name + "|admin",
                            "\\dt+",
                            replica.name + "|item|table|admin",
                            "\\di",
                            "item_pkey|index|admin|item",
                            "\\l",
                            "default|admin|UTF8",
                            "\\d+ item",
                            "\"item_pkey\" PRIMARY KEY, btree (id)")
                    .forEach((command, line) -> assertThat(
                                    replica.postgres.run(replica.name, "psql", "-XA", "-c", command, house))
                            .contains(line));
            for (String command : List.of("SET TIME ZONE 'UTC'; SELECT * FROM item ORDER BY id", "\\d item")) {
                assertThat(replica.postgres.run(replica.name, "psql", "-XqAt", "-c", command, house))
                        .contains("|")
                        .isEqualTo(replica.postgres.run(replica.name, "psql", "-XqAt", "-c", command));
            }
        }
    }
}
