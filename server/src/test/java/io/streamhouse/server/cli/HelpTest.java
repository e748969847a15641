package io.streamhouse.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HelpTest {
    @Test
    void everyCommandShowsExamplesOfItself() {
        assertThat(commands())
                .contains("demo", "start", "sql")
                .allSatisfy(command ->
                        assertThat(run(command, "--help")).containsPattern("(?s)Examples:.*streamhouse " + command));
    }

    @Test
    void bashCompletesCommandsAndOptions(@TempDir Path folder) throws Exception {
        Path script = Files.writeString(folder.resolve("completion"), run("completion"));
        assertThat(completions(script, "sta")).containsExactlyInAnyOrder("start", "status");
        assertThat(completions(script, "sql --form")).containsExactly("--format");
    }

    private static List<String> completions(Path script, String typed) throws Exception {
        String program = """
                source "$1"; COMP_LINE="streamhouse $2"; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                _complete_streamhouse; printf '%s\\n' "${COMPREPLY[@]}"
                """;
        Process bash = new ProcessBuilder("bash", "-c", program, "bash", script.toString(), typed).start();
        return new String(bash.getInputStream().readAllBytes(), UTF_8).lines().toList();
    }

    private static List<String> commands() {
        return Pattern.compile("(?m)^  ([a-z][-a-z]+)  +[A-Z]")
                .matcher(run("--help"))
                .results()
                .map(line -> line.group(1))
                .toList();
    }

    private static String run(String... arguments) {
        return Outcome.of(Map.of(), new byte[0], arguments).out();
    }
}
