package io.streamhouse.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.http.LoadRoutes;
import io.streamhouse.server.load.LoadOptions;
import io.streamhouse.server.load.MemoryTable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.SequenceInputStream;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command against the real route, with a table in memory. */
class LoadCommandTest {
    private final MemoryTable table = new MemoryTable();
    private final HttpServer http =
            new HttpServer(0, () -> true, token -> Optional.of(new Principal("admin", "default")));

    @BeforeEach
    void start(@TempDir Path scratch) {
        LoadRoutes.add(http, table, scratch);
        http.start();
    }

    @AfterEach
    void stop() {
        http.close();
    }

    @Test
    void optionsReachTheServerAsTheyWereTyped() {
        byte[] file = "A b&c;n\n1;x+y\n2\n".getBytes(UTF_8);
        Outcome outcome = Outcome.of(
                environment(),
                file,
                "load",
                "-",
                "--table",
                "app.t",
                "--keep-names",
                "--short-rows",
                "--key",
                "a b&c",
                "--type",
                "A b&c=DECIMAL(3,1)",
                "--null",
                "x+y",
                "--null",
                "?",
                "--delimiter",
                ";");
        assertThat(outcome.out())
                .as(outcome.err())
                .startsWith("Created app.t (A b&c DECIMAL(3,1), n VARCHAR, PRIMARY KEY (A b&c))\nLoaded 2 rows");
        assertThat(table.rows).hasToString("[[1.0, null], [2.0, null]]");
    }

    @Test
    void aRefusalComesBeforeTheUpload() {
        Outcome outcome =
                Outcome.of(environment(), new byte[32 << 20], "load", "-", "--table", "app.t", "--decimal", "dot");
        assertThat(outcome.err())
                .isEqualTo("Error [INVALID_OPTION]: --decimal does not take 'dot'\nHint: Give it point or comma.\n");
    }

    @Test
    void inputThatBreaksOffLoadsNothing() {
        InputStream broken = new InputStream() {
            @Override
            public int read() throws IOException {
                throw new IOException("Input/output error");
            }
        };
        InputStream input = new SequenceInputStream(
                new ByteArrayInputStream(("n\n" + "1\n".repeat(100_000)).getBytes(UTF_8)), broken);
        StringWriter err = new StringWriter();
        Main.run(
                new Console(input, new StringWriter(), new PrintWriter(err), environment(), ""),
                "load",
                "-",
                "--table",
                "app.t");
        assertThat(err.toString()).contains("Could not read or write: Input/output error");
        assertThat(table.rows).isEmpty();
    }

    @Test
    void helpListsEveryOptionThatTheServerTakes() {
        String help = Outcome.of(Map.of(), new byte[0], "load", "--help").out();
        assertThat(LoadOptions.NAMES)
                .filteredOn(name -> !name.equals("file-name"))
                .allMatch(name -> help.contains("--" + name));
    }

    private Map<String, String> environment() {
        return Map.of("STREAMHOUSE_URL", "http://127.0.0.1:" + http.port(), "STREAMHOUSE_TOKEN", "token");
    }
}
