package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.sandbox.DatabaseServer;
import org.junit.jupiter.api.Test;

/** The drivers log in and replicate under the guard. The shared product allows 127.0.0.1, and not the name localhost. */
class EgressIT {
    private final Streamhouse house = Shared.streamhouse();

    @Test
    void aUserReplicatesPostgres() {
        Shared.postgres().createDatabase("guarded");
        replicate("POSTGRES", Shared.postgres(), Shared.postgres().url("guarded"));
    }

    @Test
    void aUserReplicatesMySql() {
        Shared.mysql().createDatabase("guarded");
        replicate("MYSQL", Shared.mysql(), Shared.mysql().url("guarded"));
    }

    private void replicate(String kind, DatabaseServer server, String url) {
        server.execute("guarded", "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        String token = house.sql("CREATE USER maker").rows().get(0).get(1);
        try {
            house.sql("GRANT CREATE ON WORKSPACE default TO maker");
            house.sqlAs(token, "CREATE SOURCE guarded FROM " + kind + " '" + url + "'; SYNC guarded");
            assertThatThrownBy(() -> house.sqlAs(
                            token, "ALTER SOURCE guarded SET (url = '" + url.replace("127.0.0.1", "localhost") + "')"))
                    .hasMessageContaining("EGRESS_REFUSED");
            server.execute("guarded", "INSERT INTO t VALUES (2)");
            assertThat(house.sqlAs(token, "SYNC guarded; SELECT sum(id) FROM guarded.t")
                            .value())
                    .isEqualTo("3");
        } finally {
            house.sql("DROP SOURCE IF EXISTS guarded; DROP USER maker");
        }
    }
}
