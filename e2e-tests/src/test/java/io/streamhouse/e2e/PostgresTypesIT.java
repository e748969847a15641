package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each value arrives exact and alike by the copy and by the log, in every tier. */
class PostgresTypesIT {
    /** A Postgres type, a value as Postgres takes it, and the type and the JSON text that it has here. */
    private record Sample(String type, String value, String typeHere, String here) {}

    private static final List<Sample> SAMPLES = List.of(
            new Sample("boolean", "t", "BOOLEAN", "true"),
            new Sample("smallint", "-32768", "SMALLINT", "-32768"),
            new Sample("bigint", "-9223372036854775808", "BIGINT", "-9223372036854775808"),
            new Sample("float8", "0.30000000000000004", "DOUBLE", "0.30000000000000004"),
            new Sample("real", "-Infinity", "REAL", "-Infinity"),
            new Sample(
                    "numeric(38,10)",
                    "-9999999999999999999999999999.9999999999",
                    "DECIMAL(38,10)",
                    "-9999999999999999999999999999.9999999999"),
            new Sample("numeric", "1e45", "VARCHAR", "1" + "0".repeat(45)),
            new Sample("numeric(5,2)", "NaN", "VARCHAR", "NaN"),
            new Sample("fee", "12.3", "DECIMAL(9,2)", "12.30"),
            new Sample(
                    "text",
                    "a\tb\nc\\N \"é\" 😀 __debezium_unavailable_value",
                    "VARCHAR",
                    "a\tb\nc\\N \"é\" 😀 __debezium_unavailable_value"),
            new Sample("text", "", "VARCHAR", ""),
            new Sample("char(4)", "ab", "VARCHAR", "ab  "),
            new Sample("bytea", "\\x00ff5c", "BLOB", "AP9c"),
            new Sample("uuid", "ffffffff-0000-4000-8000-000000000001", "UUID", "ffffffff-0000-4000-8000-000000000001"),
            new Sample("date", "1582-10-10", "DATE", "1582-10-10"),
            new Sample("date", "infinity", "DATE", "infinity"),
            new Sample("time", "23:59:59.999999", "TIME", "23:59:59.999999"),
            new Sample("time", "24:00", "VARCHAR", "24:00:00"),
            new Sample("timetz", "07:08+05:30", "VARCHAR", "07:08:00+05:30"),
            new Sample("timestamp", "1969-12-31 23:59:59.999999", "TIMESTAMP", "1969-12-31T23:59:59.999999"),
            new Sample("timestamptz", "2031-05-06 07:08:09.123456+05:30", "TIMESTAMPTZ", "2031-05-06T01:38:09.123456Z"),
            new Sample("timestamptz", "-infinity", "TIMESTAMPTZ", "-infinity"),
            new Sample("interval", "P1Y2M-3DT4H", "VARCHAR", "1 year 2 mons -3 days +04:00:00"),
            new Sample("tstzrange", "[2031-05-06 02:00+02,)", "VARCHAR", "[\"2031-05-06 00:00:00+00\",)"),
            new Sample("jsonb", "{\"n\":18014398509481985}", "VARCHAR", "{\"n\": 18014398509481985}"),
            new Sample("grade", "high", "VARCHAR", "high"),
            new Sample("tsvector", "red fox", "VARCHAR", "'fox' 'red'"),
            new Sample("pair", "(1,low)", "VARCHAR", "(1,low)"),
            new Sample("box[]", "{(1,1),(0,0);(2,2),(1,1)}", "VARCHAR", "{(1,1),(0,0);(2,2),(1,1)}"),
            new Sample("text[]", "{NULL,\"NULL\",\"a,\\\"b\",\"\"}", "VARCHAR[]", "[null,\"NULL\",\"a,\\\"b\",\"\"]"),
            new Sample("fee[]", "{1.5}", "DECIMAL(9,2)[]", "[\"1.50\"]"),
            new Sample("grade[]", "{}", "VARCHAR[]", "[]"),
            new Sample("int[]", "{{1,2},{3,4}}", "VARCHAR", "{{1,2},{3,4}}"));

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void everyTypeArrivesExact(String lake) {
        String columns = IntStream.range(0, SAMPLES.size())
                .mapToObj(index -> "c" + index + " " + SAMPLES.get(index).type() + " DEFAULT $v$"
                        + SAMPLES.get(index).value() + "$v$")
                .collect(Collectors.joining(", "));
        String nulls = ", NULL".repeat(SAMPLES.size());
        try (Replica replica = new Replica(
                "CREATE TYPE grade AS ENUM ('low', 'high'); CREATE TYPE pair AS (n int, g grade); CREATE DOMAIN cash AS numeric(9,2); CREATE DOMAIN fee AS cash",
                "CREATE TABLE sample (id int PRIMARY KEY, " + columns
                        + "); INSERT INTO sample VALUES (1); INSERT INTO sample VALUES (2" + nulls + ")")) {
            // A database's own defaults must not change how values are spelt.
            replica.write(Stream.of(
                            "timezone = 'Asia/Kolkata'",
                            "intervalstyle = iso_8601",
                            "bytea_output = escape",
                            "extra_float_digits = -3")
                    .map(setting -> "ALTER DATABASE " + replica.name + " SET " + setting)
                    .toArray(String[]::new));
            replica.start("lake = '" + lake + "'");
            replica.write("INSERT INTO sample VALUES (3); INSERT INTO sample VALUES (4" + nulls + ")");

            List<String> values = SAMPLES.stream().map(Sample::here).toList();
            List<String> absent = Collections.nCopies(SAMPLES.size(), null);
            replica.assertRows(
                    "SELECT * EXCLUDE (id) FROM sample ORDER BY id", List.of(values, absent, values, absent));
            assertThat(replica.sql("DESCRIBE sample").rows().stream().skip(1).map(row -> row.get(1)))
                    .containsExactlyElementsOf(
                            SAMPLES.stream().map(Sample::typeHere).toList());
            assertThat(replica.system("notices", "sample", "message"))
                    .anyMatch(message -> message.contains("held a NaN"))
                    .anyMatch(message -> message.contains("tsvector"));
        }
    }

    @Test
    void aLoggedValueThatDoesNotFitTurnsItsColumnIntoText() {
        try (Replica replica = new Replica(
                "CREATE TABLE price (id int PRIMARY KEY, amount numeric(5,2)); INSERT INTO price VALUES (1, 2.5)")) {
            replica.start();
            replica.write("INSERT INTO price VALUES (2, 'NaN')");
            replica.assertSame("SELECT * FROM price ORDER BY id");

            replica.write("DELETE FROM price WHERE id = 2");
            replica.sql("RESYNC TABLE price");
            replica.assertSame("SELECT sum(amount) FROM price");
        }
    }
}
