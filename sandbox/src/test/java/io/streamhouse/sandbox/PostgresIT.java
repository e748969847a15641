package io.streamhouse.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PostgresIT {
    @Test
    void keepsItsDataAndPortAcrossRestartsAndRunsClients() {
        int port;
        Path directory;
        try (Postgres postgres = Postgres.start()) {
            port = postgres.port();
            directory = Path.of(postgres.write("script.sql", "")).getParent();
            postgres.createDatabase("my \"shop\"");
            postgres.run("my \"shop\"", "pgbench", "--initialize", "--init-steps=dt");
            postgres.execute("my \"shop\"", "INSERT INTO pgbench_branches VALUES (1, 7)");
            assertThat(postgres.query("postgres", "SHOW wal_level")).containsExactly(List.of("logical"));

            postgres.crash();
            assertThatThrownBy(() -> postgres.connect("postgres")).isInstanceOf(SQLException.class);
            postgres.restart("wal_level=replica");

            assertThat(postgres.run("my \"shop\"", "psql", "-Atc", "SELECT bbalance FROM pgbench_branches"))
                    .isEqualTo("7\n");
            assertThat(postgres.query("postgres", "SHOW wal_level")).containsExactly(List.of("replica"));
            assertThatThrownBy(() -> postgres.run("postgres", "psql", "-c", "SELECT nothing"))
                    .hasMessageContaining("\"nothing\" does not exist");
        }
        assertThat(Ports.areFree(port, 1)).isTrue();
        assertThat(directory).doesNotExist();
    }

    @Test
    void nothingOutlivesAKilledJvm() throws Exception {
        Process owner = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Dstreamhouse.checkout=" + System.getProperty("streamhouse.checkout", ""),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Owner.class.getName())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try (BufferedReader output = owner.inputReader()) {
            Path file = Path.of(output.readLine());
            List<ProcessHandle> processes = owner.descendants().toList();
            assertThat(processes).isNotEmpty();

            owner.destroyForcibly();

            for (ProcessHandle process : processes) {
                process.onExit().get(2, TimeUnit.MINUTES);
            }
            assertThat(file.getParent()).doesNotExist();
        } finally {
            owner.destroyForcibly();
        }
    }

    @Test
    void saysWhatToInstallWhenTheVersionIsTooOld() {
        Software software = new Software(
                "Shell 99",
                List.of("sh"),
                List.of("sh", "-c", "echo 1"),
                Pattern.compile("99"),
                List.of("/usr/*"),
                null,
                "shell",
                Map.of());
        assertThatThrownBy(() -> Sandbox.open(software, 1, line -> {}, "machine,docker,system"))
                .isInstanceOf(SandboxException.class)
                .hasMessage(
                        "Shell 99 is needed and was not found. Install it so that sh is on the PATH, or install micromamba.");
    }

    static final class Owner {
        public static void main(String[] arguments) throws IOException {
            try (Postgres postgres = Postgres.start()) {
                System.out.println(postgres.write("marker", ""));
                System.in.read();
            }
        }
    }
}
