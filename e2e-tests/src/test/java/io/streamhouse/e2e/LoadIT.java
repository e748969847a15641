package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files into tables and out of them, through the command line and HTTP. */
class LoadIT {
    private final Streamhouse streamhouse = Shared.streamhouse();

    @TempDir
    Path directory;

    @AfterAll
    static void dropTables() {
        Shared.streamhouse().sql("DROP SCHEMA IF EXISTS loads CASCADE");
    }

    @Test
    void aSpreadsheetsFileBecomesATableAndThenUpdatesIt() throws IOException {
        String text =
                "Kunden;;;;\r\n\r\nID;Name ;PLZ;Umsatz;Seit\r\n1;M\u00FCller;01067;1.234,5;31.01.2024\r\n;;;;\r\n2;Zo\u00EB;80331;7;\r\n";
        Path file =
                Files.write(directory.resolve("my file.csv.gz"), gzip(text.getBytes(Charset.forName("windows-1252"))));
        Distribution.Outcome loaded =
                streamhouse.command("load", file.toString(), "--table", "loads.people", "--key", "Id");
        assertThat(loaded.out())
                .as(loaded.err())
                .contains(
                        "(id BIGINT, name VARCHAR, plz VARCHAR, umsatz DECIMAL(18,2), seit DATE, PRIMARY KEY (id))",
                        "Loaded 2 rows");
        assertThat(loaded.err()).contains("Windows-1252", "line 3");

        Distribution.Outcome piped = Distribution.run(
                "{\"id\": 2, \"umsatz\": 8}\n{\"id\": 3, \"umsatz\": 0.5}\n",
                List.of(
                        "load",
                        "-",
                        "--table",
                        "loads.people",
                        "--url",
                        streamhouse.url().toString(),
                        "--token",
                        streamhouse.token()));
        assertThat(piped.status()).as(piped.err()).isZero();
        assertThat(streamhouse.sql("FROM loads.people ORDER BY id").rows())
                .hasToString(
                        "[[1, M\u00FCller, 01067, 1234.50, 2024-01-31], [2, Zo\u00EB, 80331, 8.00, null], [3, null, null, 0.50, null]]");
    }

    @Test
    void aLoadThatFailsLeavesNothing() throws IOException {
        String good =
                IntStream.range(0, 5_000).mapToObj(id -> id + ",1\n").collect(Collectors.joining("", "id,n\n", ""));
        Path file = Files.writeString(directory.resolve("bad.csv"), good + "5000,x\n");
        Distribution.Outcome failed =
                streamhouse.command("load", file.toString(), "--table", "loads.numbers", "--type", "n=DECIMAL(9,2)");
        assertThat(failed.status()).isOne();
        assertThat(failed.err()).startsWith("Error [INVALID_FILE]: Line 5002, column n: 'x' is not a number");
        assertThat(post("key=id", (good + "7,2\n").getBytes(UTF_8)).body())
                .contains("DUPLICATE_KEY", "line 9 and line 5002");
        assertThat(post("key=id", (good + ",2\n").getBytes(UTF_8)).body()).contains("cannot be NULL", "line 5002");
        assertThat(post("key=id", Arrays.copyOf(gzip(good.getBytes(UTF_8)), 500))
                        .body())
                .contains("cut short");
        assertThat(post("keys=id", new byte[0]).body()).contains("Did you mean key?");
        assertThat(post("check=" + (65L << 30), new byte[0]).statusCode()).isEqualTo(413);
        assertThat(streamhouse
                        .sql("SELECT count(*) FROM sys.tables WHERE table_name = 'numbers'")
                        .number())
                .isZero();

        assertThat(post("key=id&last-wins", "id,n\n1,1\n1,2\n".getBytes(UTF_8)).statusCode())
                .isEqualTo(200);
        assertThat(post("", Files.readAllBytes(file)).body()).contains("Line 5002, column n");
        assertThat(post("insert", good.getBytes(UTF_8)).body()).contains("DUPLICATE_KEY");
        assertThat(streamhouse.sql("FROM loads.numbers").rows()).hasToString("[[1, 2]]");
        assertThat(streamhouse.dataDirectory().resolve("tmp/uploads")).isEmptyDirectory();
    }

    @Test
    void anExportKeepsTypesAndIsWholeOrAbsent() throws IOException {
        String query = """
                SELECT 1::SMALLINT AS id, 0.1::REAL AS r, 1.50::DECIMAL(7,2) AS d, '=1+1' AS "=text", '\\xFF'::BLOB AS b,
                  TIMESTAMPTZ '2031-05-06 07:08:09.123456Z' AS t, [DATE '2031-05-06', NULL] AS days, sum(9223372036854775807) AS total
                """;
        Path parquet = directory.resolve("set.parquet");
        assertThat(streamhouse
                        .command("export", parquet.toString(), "-e", "SET tier = 'hot'; " + query)
                        .out())
                .startsWith("Wrote 1 row");
        assertThat(streamhouse
                        .command("load", parquet.toString(), "--table", "loads.again")
                        .out())
                .contains(
                        "(id SMALLINT, r REAL, d DECIMAL(7,2), =text VARCHAR, b BLOB, t TIMESTAMPTZ, days DATE[], total DECIMAL(38,0))");
        assertThat(streamhouse.sql("FROM loads.again").rows())
                .isEqualTo(streamhouse.sql(query).rows());

        Path csv = directory.resolve("set.csv");
        assertThat(streamhouse
                        .command("export", csv.toString(), "-e", "SELECT \"=text\", -d AS d FROM loads.again")
                        .status())
                .isZero();
        String failsLate = "SELECT CASE WHEN range < 300000 THEN '1' ELSE 'x' END::INTEGER FROM range(400000)";
        assertThat(streamhouse
                        .command("export", csv.toString(), "-e", failsLate)
                        .status())
                .isOne();
        assertThat(Files.readString(csv)).isEqualTo("'=text,d\r\n'=1+1,-1.50\r\n");
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("set.parquet", "set.csv");
    }

    private HttpResponse<String> post(String options, byte[] file) {
        return streamhouse.send(streamhouse
                .authorized("/v1/load?table=loads.numbers" + (options.isEmpty() ? "" : "&" + options))
                .POST(BodyPublishers.ofByteArray(file)));
    }

    private static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream output = new GZIPOutputStream(packed)) {
            output.write(bytes);
        }
        return packed.toByteArray();
    }
}
