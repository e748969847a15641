package io.streamhouse.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlCommandTest {
    private static final String AWKWARD = """
            {"columns": [{"name": "n", "type": "DECIMAL(38,2)"}, {"name": "=t", "type": "VARCHAR"}, {"name": "n", "type": "DOUBLE[]"}],
             "rows": [["-12345678901234567890.10", "=1+1", [1.10, 1E400]], [null, "", null], ["1.00", "a\\"b,\\n\\u001b[2J\\u009b", []], ["2.00", "東京", []]]}
            """;

    private final FakeServer server = new FakeServer();

    @TempDir
    private Path home;

    @AfterEach
    void stop() {
        server.close();
    }

    private Outcome sql(byte[] input, String... arguments) {
        return Outcome.of(
                Map.of("HOME", home.toString(), "STREAMHOUSE_URL", server.url(), "STREAMHOUSE_TOKEN", "token"),
                input,
                Stream.concat(Stream.of("sql"), Stream.of(arguments)).toArray(String[]::new));
    }

    private Outcome sql(String... arguments) {
        return sql(new byte[0], arguments);
    }

    private List<String> queries() {
        return server.requests.stream()
                .map(request -> request.body().get("query").asText())
                .toList();
    }

    @Test
    void tableAlignsWideCharactersAndSpellsOutControls() {
        server.reply(AWKWARD);
        assertThat(sql("-e", "SELECT").out().lines())
                .containsExactly(
                        "                       n | =t                    | n",
                        "-------------------------+-----------------------+-------------",
                        "-12345678901234567890.10 | =1+1                  | [1.10,1E400]",
                        "                    NULL |                       | NULL",
                        "                    1.00 | a\"b,\\n\\u001b[2J\\u009b | []",
                        "                    2.00 | 東京                  | []");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            table => _diff | n/------+--/    1 | a/   -1 | a/    1 | b
            csv => _diff,n/1,a/-1,a/1,b
            json => {"_diff":1,"n":"a"}/{"_diff":-1,"n":"a"}/{"_diff":1,"n":"b"}
            """)
    void printsASubscriptionInEachFormat(String format, String lines) {
        server.reply(200, "text/event-stream", """
                event: result
                data: {"columns":[{"name":"n","type":"VARCHAR"}],"rows":[["a"]],"as_of":null}

                : keep-alive

                event: stalled
                data: {"error":{"code":"TABLE_NOT_READY","message":"It is being copied","hint":""}}

                event: change
                data: {"removed":[["a"]],"added":[["b"]],"as_of":null}

                event: error
                data: {"error":{"code":"TABLE_NOT_FOUND","message":"It is gone","hint":""}}

                """);
        Outcome outcome = sql("-e", "SUBSCRIBE SELECT", "--format", format);
        assertThat(outcome.out().lines()).containsExactly(lines.split("/", -1));
        assertThat(outcome.err())
                .containsSubsequence("out of date: It is being copied", "up to date again", "It is gone");
        assertThat(outcome.status()).isEqualTo(1);
    }

    @Test
    void csvKeepsNullApartFromEmptyAndFormulasAsText() {
        server.reply(AWKWARD).reply(AWKWARD);
        assertThat(sql("-e", "SELECT", "--format", "csv").out())
                .isEqualTo(
                        "n,'=t,n\r\n-12345678901234567890.10,'=1+1,\"[1.10,1E400]\"\r\n,\"\",\r\n1.00,\"a\"\"b,\n\033[2J\233\",[]\r\n2.00,東京,[]\r\n");
        assertThat(sql("-e", "SELECT", "--format", "csv", "--raw").out()).contains(",=1+1,");
    }

    @Test
    void jsonKeepsNumbersExactAndRepeatedNamesApart() {
        server.reply(AWKWARD);
        String out = sql("-e", "SELECT", "--format", "json").out();
        assertThat(out)
                .contains("{\"n\":\"-12345678901234567890.10\",\"=t\":\"=1+1\",\"n_2\":[1.10,1E400]}")
                .doesNotContain("\033", "\233");
        assertThat(Json.read(out, JsonNode.class).get(2).get("=t").asText()).isEqualTo("a\"b,\n\033[2J\233");
    }

    @ParameterizedTest
    @CsvSource({"UTF-8,false", "UTF-8,true", "UTF-16LE,true", "UTF-16LE,false", "UTF-16BE,true"})
    void readsScriptsAsEditorsSaveThem(String charset, boolean mark) throws IOException {
        byte[] script = ((mark ? Character.toString(0xFEFF) : "") + "-- one\r\nSELECT 'é;';\r\n\r\nSELECT 2\r\n")
                .getBytes(charset);
        assertThat(sql("-f", Files.write(home.resolve("a.sql"), script).toString())
                        .status())
                .isZero();
        assertThat(sql(script).status()).isZero();
        assertThat(queries()).containsExactly("SELECT 'é;'", "SELECT 2", "SELECT 'é;'", "SELECT 2");
    }

    @Test
    void runsNothingOfAScriptInAnotherEncoding() {
        assertThat(sql("SELECT 1; SELECT 'é'".getBytes(StandardCharsets.ISO_8859_1))
                        .err())
                .contains("is not UTF-8");
        assertThat(queries()).isEmpty();
    }

    @Test
    void carriesSettingsAndStopsAtTheFirstError() {
        server.reply("{\"columns\": [], \"rows\": [], \"settings\": {\"tier\": \"warm\"}}")
                .reply(
                        404,
                        "application/json",
                        "{\"error\": {\"code\": \"TABLE_NOT_FOUND\", \"message\": \"No t\", \"hint\": \"Look.\"}}");
        assertThat(sql("-e", "SET tier = 'warm'; FROM t; SELECT 3"))
                .isEqualTo(new Outcome(1, "", "Error [TABLE_NOT_FOUND]: Statement 2 of 3: No t\nHint: Look.\n"));
        assertThat(server.requests).hasSize(2);
        assertThat(server.requests.get(1).body().at("/settings/tier").asText()).isEqualTo("warm");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "], \"error\": {\"code\": \"QUERY_TIMEOUT\", \"message\": \"Late\"}}|QUERY_TIMEOUT",
                ", [2|UNAVAILABLE",
                "]|UNAVAILABLE"
            })
    void aResultThatEndsEarlyFailsAndIsNotValidJson(String ending, String code) {
        server.reply("{\"columns\": [{\"name\": \"n\", \"type\": \"INTEGER\"}], \"rows\": [[1]" + ending);
        Outcome outcome = sql("-e", "SELECT", "--format", "json");
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.out()).isEqualTo("[\n{\"n\":1}");
        assertThat(outcome.err()).contains("Error [" + code + "]");
    }

    @Test
    void explainsARefusedTokenAndAnotherKindOfServer() {
        server.reply(401, "application/json", "{}").reply(200, "text/html", "<html>");
        assertThat(sql("-e", "SELECT").err()).contains("UNAUTHENTICATED", "refused the token");
        assertThat(sql("-e", "SELECT").err()).contains("did not answer as Streamhouse");
    }

    @Test
    void usageErrorsRepeatNoSecret() {
        String statement = "CREATE SOURCE s FROM POSTGRES 'postgresql://me:hunter2@host/db'";
        for (Outcome outcome : List.of(
                sql(statement),
                sql("--format", statement),
                sql("--tokn=hunter2"),
                sql("--tokn", "hunter2"),
                sql("-f", statement),
                sql("-e", "SELECT", "--url", "postgresql://me:hunter2@host/db"))) {
            assertThat(outcome.status()).isNotZero();
            assertThat(outcome.err())
                    .startsWith("Error [INVALID_OPTION]")
                    .hasLineCount(2)
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void theDirectorysTokenGoesOnlyToTheDirectorysServer() throws IOException {
        Path data = Files.createDirectory(home.resolve(".streamhouse"));
        Files.writeString(data.resolve("server.url"), server.url() + "\n");
        Files.writeString(data.resolve("admin.token"), "secret\n");
        try (FakeServer other = new FakeServer()) {
            Map<String, String> plain = Map.of("HOME", home.toString());
            Map<String, String> pointingElsewhere =
                    Map.of("HOME", home.toString(), "STREAMHOUSE_URL", other.url(), "STREAMHOUSE_TOKEN", "other");
            assertThat(Outcome.of(plain, new byte[0], "sql", "-e", "SELECT").status())
                    .isZero();
            assertThat(Outcome.of(pointingElsewhere, new byte[0], "sql", "-e", "SELECT", "--data", data.toString())
                            .status())
                    .isZero();
            assertThat(Outcome.of(plain, new byte[0], "sql", "-e", "SELECT", "--url", other.url())
                            .err())
                    .contains("There is no token");
            assertThat(other.requests).isEmpty();
        }
        assertThat(server.requests)
                .extracting(FakeServer.Request::authorization)
                .containsExactly("Bearer secret", "Bearer secret");
    }

    @Test
    void saysHowToStartAServerWhenThereIsNone() {
        Outcome outcome = Outcome.of(Map.of("HOME", home.toString()), new byte[0], "status");
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.err()).contains("No server is running", "streamhouse start");
    }
}
