package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.MySql;
import java.util.List;

/** A database of the shared MySQL and the source of the same name, for comparing the two. */
final class MySqlReplica extends SourceReplica {
    final MySql mysql = Shared.mysql();

    MySqlReplica(String... statements) {
        super(Shared.streamhouse());
        mysql.createDatabase(name);
        write(statements);
    }

    /** Returns what {@code CREATE SOURCE} did, once every table is copied. */
    Reply start(String... options) {
        Reply created = sql("CREATE SOURCE $source FROM MYSQL '" + mysql.url(name) + "'"
                + (options.length == 0 ? "" : " WITH (" + String.join(", ", options) + ")"));
        sql("SYNC $source");
        return created;
    }

    /** Runs the texts in one session. */
    void write(String... statements) {
        mysql.execute(name, statements);
    }

    @Override
    List<List<String>> inSource(String query) {
        return mysql.query(name, query);
    }

    void assertVerified() {
        Reply verdicts = sql("VERIFY $source");
        assertThat(verdicts.column("differing_rows"))
                .as("%s", verdicts.rows())
                .isNotEmpty()
                .containsOnly("0");
    }

    /** Why, by the server's log, the table was copied again. */
    List<String> recopyReasons(String table) {
        return house.logs()
                .lines()
                .filter(line -> line.contains(name + "." + table + " will be copied again"))
                .toList();
    }
}
