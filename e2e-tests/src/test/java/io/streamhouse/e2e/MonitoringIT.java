package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.streamhouse.sandbox.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitoringIT {
    private static final Path RULES = Helm.chart().resolve("files/alerts.yaml");
    private static final Path DASHBOARD = Helm.chart().resolve("files/dashboard.json");
    private static final Pattern SELECTOR = Pattern.compile("(streamhouse_\\w+)(\\{[^}]*})?");
    private static final Pattern LABEL = Pattern.compile("(\\w+)=~?\"");
    private static final Pattern GROUPING = Pattern.compile("by \\(([^)]*)\\)");

    @TempDir
    private Path folder;

    @Test
    void eachRuleFiresWhenItShouldAndNotBefore() throws IOException {
        Files.copy(RULES, folder.resolve("alerts.yaml"));
        Path tests = Files.copy(
                Distribution.checkout().resolve("e2e-tests/src/test/resources/alerts-test.yaml"),
                folder.resolve("tests.yaml"));

        promtool("test", "rules", tests.toString());
        assertThat(Files.readString(tests)).contains(read(RULES).findValuesAsText("alert"));
    }

    @Test
    void theChartGivesTheRulesItsJobAndItsLimit() throws IOException {
        List<JsonNode> rendered =
                Helm.template("house", ChartIT.LEAST + "monitoring: {rules: true, retainedLogBytes: 7000000}");
        String rules =
                ChartIT.ofKind(rendered, "PrometheusRule").get(0).get("spec").toString();

        promtool(
                "check",
                "rules",
                Files.writeString(folder.resolve("rules.yaml"), rules).toString());
        assertThat(rules).contains("default/house", "> 7000000").doesNotContain("\\\"streamhouse\\\"", "5000000000");
    }

    @Test
    void theDashboardsQueriesAreValid() throws IOException {
        List<Map<String, String>> rules = new ArrayList<>();
        for (String query : read(DASHBOARD).findValuesAsText("expr")) {
            rules.add(Map.of("record", "panel" + rules.size(), "expr", query.replace("$__rate_interval", "1m")));
        }
        Path file = folder.resolve("rules.yaml");
        new ObjectMapper()
                .writeValue(file.toFile(), Map.of("groups", List.of(Map.of("name", "panels", "rules", rules))));

        assertThat(promtool("check", "rules", file.toString()))
                .contains(read(DASHBOARD).get("panels").size() + " rules found");
    }

    @Test
    void theRulesAndTheDashboardNameOnlyWhatTheServerGives() throws IOException {
        List<String> queries = new ArrayList<>(read(RULES).findValuesAsText("expr"));
        queries.addAll(read(DASHBOARD).findValuesAsText("expr"));
        Streamhouse house = Shared.streamhouse();
        Shared.postgres().createDatabase("watched");
        Shared.postgres()
                .execute(
                        "watched",
                        "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1); CREATE TABLE keyless (n int)");
        house.replicate("watched", Shared.postgres().url("watched"));
        try {
            house.sql("SYNC watched TO WARM");
            Await.untilAsserted("every metric has a sample", () -> {
                String metrics = house.send(house.authorized("/metrics")).body();
                assertThat(metrics)
                        .contains(
                                "streamhouse_table_refused{schema=\"watched\",table=\"keyless\"} 1",
                                "streamhouse_table_refused{schema=\"watched\",table=\"t\"} 0");
                queries.forEach(query -> requireKnown(query, metrics));
            });
        } finally {
            house.sql("DROP SOURCE watched");
        }
    }

    /** Each metric of the query has a sample with the labels that it is selected and grouped by. */
    private static void requireKnown(String query, String metrics) {
        SELECTOR.matcher(query).results().forEach(selector -> {
            String sample = metrics.lines()
                    .filter(line -> line.matches(selector.group(1) + "[{ ].*"))
                    .findAny()
                    .orElseThrow(() -> new AssertionError("There is no " + selector.group(1)));
            Set<String> used = new HashSet<>(labels(selector.group()));
            GROUPING.matcher(query)
                    .results()
                    .forEach(grouping -> used.addAll(List.of(grouping.group(1).split(", "))));
            // Prometheus adds it.
            used.remove("job");
            assertThat(used).as(query).isSubsetOf(labels(sample));
        });
    }

    private static List<String> labels(String text) {
        return LABEL.matcher(text).results().map(label -> label.group(1)).toList();
    }

    private static JsonNode read(Path file) throws IOException {
        return Helm.documents(Files.readString(file)).get(0);
    }

    private static String promtool(String... arguments) {
        Tool.Outcome outcome = Tool.PROMTOOL.run(Map.of(), List.of(arguments));
        assertThat(outcome.status()).as(outcome.output()).isZero();
        return outcome.output();
    }
}
