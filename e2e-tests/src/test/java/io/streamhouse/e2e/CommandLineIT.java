package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.e2e.Distribution.Outcome;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;

class CommandLineIT {
    private final Streamhouse streamhouse = Shared.streamhouse();

    @Test
    void printsExactValuesAndCarriesSettingsThroughAScript() {
        Outcome outcome = streamhouse.command(
                "sql",
                "--format",
                "csv",
                "-e",
                "SET schema = 'sys'; SELECT count(*) >= 0 AS listed, 9007199254740993 AS big, -1.10 AS exact, NULL AS nothing, '' AS empty, '=é' AS formula FROM sources");
        assertThat(outcome)
                .isEqualTo(new Outcome(
                        0, "listed,big,exact,nothing,empty,formula\r\ntrue,9007199254740993,-1.10,,\"\",'=é\r\n", ""));
    }

    @Test
    void streamsAResultLargerThanItsHeapFromStandardInput() {
        String command = Distribution.executable() + " sql --data '" + streamhouse.dataDirectory() + "'";
        Outcome outcome = Distribution.paste(
                "echo \"SELECT i, repeat('x', 200) FROM range(300000) t(i)\" | STREAMHOUSE_JAVA_OPTS=-Xmx32m " + command
                        + " | wc -l");
        assertThat(outcome.err()).isEmpty();
        assertThat(outcome.out().strip()).isEqualTo("300002");
    }

    @Test
    void anErrorIsACodeALineAndAHint() {
        Outcome missing = streamhouse.command("sql", "-e", "SELECT * FROM nowhere");
        assertThat(missing.status()).isEqualTo(1);
        assertThat(missing.err())
                .startsWith("Error [TABLE_NOT_FOUND]")
                .contains("nowhere", "\nHint: ")
                .hasLineCount(2);
        assertThat(streamhouse.command("status", "--token", "wrong").err()).startsWith("Error [UNAUTHENTICATED]");
    }

    @Test
    void statusShowsSourcesTablesAndFreshness() {
        Postgres postgres = Shared.postgres();
        postgres.createDatabase("listed");
        postgres.execute("listed", "CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (1)");
        try {
            assertThat(streamhouse
                            .command(
                                    "sql",
                                    "-e",
                                    "CREATE SOURCE listed FROM POSTGRES '" + postgres.url("listed")
                                            + "'; SYNC listed TO WARM")
                            .status())
                    .isZero();
            assertThat(streamhouse.command("status").out())
                    .containsPattern("listed\\.items +\\| live +\\| iceberg .* / 1 s.* / 5 s")
                    .doesNotContain(postgres.password());
        } finally {
            streamhouse.sql("DROP SOURCE IF EXISTS listed");
        }
    }

    @Test
    void theTokenIsForItsOwnerOnly() throws IOException {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(
                        streamhouse.dataDirectory().resolve("admin.token"))))
                .isEqualTo("rw-------");
        assertThat(streamhouse.console() + streamhouse.logs()).doesNotContain(streamhouse.token());
    }

    @Test
    void aSecondServerOnTheSameDirectoryIsRefusedAndHarmsNothing() {
        Outcome second = streamhouse.command("start", "--port", Integer.toString(Ports.freeRange(20)));
        assertThat(second.status()).isEqualTo(1);
        assertThat(second.err()).contains("Error [DATA_DIRECTORY_IN_USE]").doesNotContain("\tat ");
        assertThat(streamhouse.command("sql", "-e", "SELECT 1").status()).isZero();
    }

    @Test
    void sigtermStopsItQuietlyAndItStartsAgainWithTheSameToken() {
        String token = streamhouse.token();
        assertThat(streamhouse.stop()).isZero();
        assertThat(streamhouse.console()).hasLineCount(9).endsWith("Stopped\n");
        assertThat(Ports.areFree(streamhouse.url().getPort(), 1)).isTrue();

        streamhouse.restart();
        assertThat(streamhouse.token()).isEqualTo(token);
        assertThat(streamhouse.sql("SELECT 6 * 7").number()).isEqualTo(42);
    }
}
