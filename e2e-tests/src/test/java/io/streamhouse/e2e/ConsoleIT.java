package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Chromium;
import io.streamhouse.sandbox.Postgres;
import io.streamhouse.sandbox.Program;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs the tests in {@code server/src/test/console}, and reports each of them as one of its own. */
class ConsoleIT {
    private static final Pattern OUTCOME = Pattern.compile("(?m)^(not )?ok \\d+ - (.*)((?:\\n .*)*)");

    @TestFactory
    List<DynamicTest> logic() {
        return run("unit", Map.of());
    }

    @TestFactory
    List<DynamicTest> inChromium() {
        Streamhouse house = Shared.streamhouse();
        Postgres postgres = Shared.postgres();
        postgres.createDatabase("console");
        postgres.execute("console", """
                CREATE TABLE orders (id int PRIMARY KEY, status text, total int, twice int GENERATED ALWAYS AS (2 * total) STORED);
                INSERT INTO orders VALUES (1, 'new', 10), (2, 'paid', 20);
                CREATE TABLE "<img src=x onerror=alert(1)>""';--/%#" (id int PRIMARY KEY);
                CREATE TABLE keyless (n int)""");
        house.sql("CREATE WORKSPACE console");
        try (Chromium chromium = Chromium.start()) {
            assertThat(house.console())
                    .contains("Console    " + house.url() + "/")
                    .doesNotContain(house.token(), "#code=");
            return run(
                    "browser",
                    Map.of(
                            "CONSOLE_SERVER", house.url().toString(),
                            "CONSOLE_TOKEN", house.token() + "@console",
                            "CONSOLE_LINK", house.command("console").out().strip(),
                            "CONSOLE_DATABASE", postgres.url("console"),
                            "CONSOLE_BROWSER", chromium.devToolsUrl(),
                            "CONSOLE_PATIENCE_MILLIS",
                                    Long.toString(1000 * Long.getLong("streamhouse.await.seconds", 60))));
        } finally {
            house.sql(
                    "USE WORKSPACE console; DROP SOURCE IF EXISTS shop CASCADE; DROP SCHEMA IF EXISTS app CASCADE;"
                            + " DROP MASK IF EXISTS stars; DROP USER IF EXISTS console_ann; DROP ROLE IF EXISTS console_analyst");
            house.sql("DROP WORKSPACE console");
        }
    }

    private static List<DynamicTest> run(String script, Map<String, String> environment) {
        String runner = Distribution.checkout().resolve("server/npm-run").toString();
        try (Program node = Program.start(List.of(runner, script), environment, "KILL")) {
            int status = node.await(Duration.ofMinutes(20));
            String output = node.output();
            System.out.println(output);
            List<MatchResult> outcomes = OUTCOME.matcher(output).results().toList();
            assertThat(outcomes).as(output).isNotEmpty();
            assertThat(status != 0).as(output).isEqualTo(outcomes.stream().anyMatch(each -> each.group(1) != null));
            return outcomes.stream()
                    .map(each -> DynamicTest.dynamicTest(
                            each.group(2),
                            () -> assertThat(each.group(1)).as(each.group()).isNull()))
                    .toList();
        }
    }
}
