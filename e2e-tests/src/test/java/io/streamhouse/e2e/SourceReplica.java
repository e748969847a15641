package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A database and the source of the same name, for comparing the two. */
abstract class SourceReplica implements AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();

    final Streamhouse house;
    final String name = "db" + COUNT.incrementAndGet();

    SourceReplica(Streamhouse house) {
        this.house = house;
    }

    abstract List<List<String>> inSource(String query);

    /** Runs a statement in Streamhouse, with {@code $source} for the source's name. */
    Reply sql(String statement) {
        return house.sql(statement.replace("$source", name), Map.of("schema", name));
    }

    Reply at(String tier, String query) {
        return house.sql(query, Map.of("schema", name, "tier", tier));
    }

    Refusal refusal(String statement) {
        return house.refusal("USE " + name + "; " + statement.replace("$source", name));
    }

    /** The hot and the warm tier both give the source's answer. */
    void assertSame(String query) {
        assertRows(query, inSource(query));
    }

    void assertRows(String query, List<List<String>> expected) {
        sql("SYNC $source");
        assertThat(at("hot", query).rows()).as("hot: %s", query).isEqualTo(expected);
        sql("SYNC $source TO WARM");
        assertThat(at("warm", query).rows()).as("warm: %s", query).isEqualTo(expected);
    }

    /** A column of one table's rows in a system table. */
    List<String> system(String systemTable, String table, String column, String... conditions) {
        return sql("SELECT " + column + " AS found FROM sys." + systemTable
                        + " WHERE schema_name = '$source' AND table_name = '" + table + "'"
                        + Stream.of(conditions).map(each -> " AND " + each).collect(Collectors.joining()))
                .column("found");
    }

    /** Each as TABLE.COLUMN, in order. */
    List<String> classified() {
        return sql("SELECT table_name || '.' || column_name AS found FROM sys.classifications WHERE schema_name = '$source' ORDER BY 1")
                .column("found");
    }

    /** How often the server's log says that the table is being copied again. */
    long recopies(String table) {
        return house.logs()
                .lines()
                .filter(line -> line.contains(name + "." + table + " will be copied again"))
                .count();
    }

    @Override
    public void close() {
        if (!house.isRunning()) {
            house.restart();
        }
        sql("ALTER TIERING RESUME; DROP SOURCE IF EXISTS $source");
    }
}
