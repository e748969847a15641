package io.streamhouse.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sql.syntax.Language;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jline.reader.LineReader;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShellTest {
    @Test
    void aQueryInKqlEndsWithASemicolonOtherThanALetsOrWithAnEmptyLine(@TempDir Path home) throws IOException {
        List<String> queries =
                List.of("let n = 1; // it's one\nlet m = 2;\nprint n;", "let f = () {\n1\n};\nT\n| count\n", "\\sql");
        Console console = new Console(
                InputStream.nullInputStream(),
                Writer.nullWriter(),
                new PrintWriter(Writer.nullWriter()),
                Map.of("HOME", home.toString()),
                "");
        InputStream typed = new ByteArrayInputStream((String.join("\n", queries) + "\n").getBytes(UTF_8));

        try (Terminal terminal = new DumbTerminal(typed, OutputStream.nullOutputStream())) {
            LineReader reader = Shell.reader(console, terminal, () -> Language.KQL);
            assertThat(List.of(reader.readLine(), reader.readLine(), reader.readLine()))
                    .isEqualTo(queries);
        }
    }

    @Test
    void readsStatementsAsTypedAndKeepsNoSecretInTheHistory(@TempDir Path home) throws IOException {
        String query = "SELECT\t'a!b\\n;\n'\nFROM t;";
        String source = "CREATE SOURCE s FROM POSTGRES\n'postgresql://me:hunter2@host/db';";
        Console console = new Console(
                InputStream.nullInputStream(),
                Writer.nullWriter(),
                new PrintWriter(Writer.nullWriter()),
                Map.of("HOME", home.toString()),
                "");
        InputStream typed = new ByteArrayInputStream((query + "\n" + source + "\nquit\n").getBytes(UTF_8));

        try (Terminal terminal = new DumbTerminal(typed, OutputStream.nullOutputStream())) {
            LineReader reader = Shell.reader(console, terminal, () -> Language.SQL);
            assertThat(List.of(reader.readLine(), reader.readLine(), reader.readLine()))
                    .containsExactly(query, source, "quit");
            reader.getHistory().save();
        }

        assertThat(console.stateDirectory().resolve("history"))
                .content()
                .contains("FROM t;")
                .doesNotContain("hunter2", "CREATE SOURCE");
    }
}
