package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.streamhouse.sandbox.Tool;
import io.streamhouse.server.config.Config;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChartIT {
    static final String LEAST = """
            secret: keys
            catalog: {url: "postgresql://house@db:5432/house"}
            storage: s3://lake/house
            tls: {allowPlaintext: true}
            """;
    private static final String MOST = LEAST.replace("allowPlaintext: true", "secret: certificate") + """
            image: {repository: mine/streamhouse, tag: "1.0", pullSecrets: [registry]}
            s3: {endpoint: "http://s3:8333", region: us-east-1}
            config: {query.concurrency: 16, s3.path_style: true}
            service: {type: LoadBalancer, annotations: {a: b}}
            server: {volume: {size: 1Gi, storageClass: fast}, javaOptions: -Xmx2g}
            pods:
              env: [{name: SHOP_PASSWORD, valueFrom: {secretKeyRef: {name: shop, key: password}}}]
              envFrom: [{secretRef: {name: more}}]
              volumes: [{name: authority, configMap: {name: authority}}]
              volumeMounts: [{name: authority, mountPath: /authority}]
              annotations: {a: b}
              nodeSelector: {pool: data}
              tolerations: [{key: data, operator: Exists}]
            networkPolicy:
              clients: [{namespaceSelector: {matchLabels: {team: data}}}]
              trusted: [{ipBlock: {cidr: 10.1.0.0/16}}]
            monitoring: {podMonitor: true, rules: true, dashboard: true, labels: {release: prometheus}}
            """;
    private static final String PODS = "/api/v1/namespaces/data/pods";

    @Test
    void passesLint() {
        for (String values : List.of("", LEAST, MOST)) {
            Tool.Outcome lint =
                    Helm.run(values, "lint", "--strict", Helm.chart().toString());
            assertThat(lint.status()).as(lint.output()).isZero();
        }
    }

    @Test
    void hasTheProductsVersion() throws IOException {
        JsonNode chart = Helm.documents(Files.readString(Helm.chart().resolve("Chart.yaml")))
                .get(0);

        assertThat(Files.readString(Distribution.checkout().resolve("pom.xml")))
                .containsPattern("<artifactId>streamhouse</artifactId>\\s*<version>"
                        + chart.path("appVersion").asText() + "<");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tablets.replicas=3                      | tablets
            tablet.replica=3                        | replica
            tablet.external=host:1                  | tablet
            tablet.volume=null                      | volume
            tablet.replicas=2                       | fluss.replicas is more than tablet.replicas
            zookeeper.replicas=2                    | zookeeper
            coordinator.replicas=2                  | coordinator
            storage=/data                           | storage
            storage=                                | Set storage
            secret=                                 | Set secret
            tls.allowPlaintext=false                | Set tls.secret
            catalog.url=postgresql://a:secret@db/c  | catalog
            config.s3\\.secret_key=secret           | secret_key
            config.warehouse=s3://other             | config has warehouse
            user=0                                  | user
            """)
    void refusesWrongValues(String setting, String named) {
        Tool.Outcome outcome = Helm.run(LEAST, "template", "house", Helm.chart().toString(), "--set", setting);

        assertThat(outcome.status()).isNotZero();
        assertThat(outcome.output()).contains(named);
    }

    @Test
    void rendersAConfigurationThatTheProductTakes(@TempDir Path folder) throws IOException {
        List<JsonNode> rendered = Helm.template("house", MOST);
        Config config = Config.load(Files.writeString(folder.resolve("file"), configuration(rendered)), Map.of());

        assertThat(config.warehouse()).isEqualTo("s3://lake/house/warehouse");
        assertThat(config.queries().runningQueries()).isEqualTo(16);
        assertThat(config.cluster().zooKeepers())
                .hasSize(3)
                .contains("house-zookeeper-2.house-zookeeper.default.svc.cluster.local:7490");
        assertThat(rendered).noneMatch(each -> each.path("kind").asText().equals("Secret"));
    }

    @Test
    void restartsNothingToAddATabletServerOrATaskManager() {
        List<JsonNode> before = ofKind(Helm.template("house", LEAST), "StatefulSet");
        List<JsonNode> after = ofKind(
                Helm.template("house", LEAST + "tablet: {replicas: 5}\ntaskmanager: {replicas: 4}"), "StatefulSet");

        assertThat(after)
                .extracting(set -> set.at("/spec/template"))
                .hasSize(6)
                .isEqualTo(before.stream().map(set -> set.at("/spec/template")).toList());
    }

    @Test
    void givesOneRoleAnImageOfItsOwn() {
        assertThat(ofKind(Helm.template("house", LEAST + "image: {tag: old}\ntablet: {imageTag: new}"), "StatefulSet"))
                .filteredOn(set -> set.findValuesAsText("image").contains("streamhouse:new"))
                .extracting(set -> set.at("/metadata/name").asText())
                .containsExactly("house-tablet");
    }

    @Test
    void leavesOutWhatIsExternal() {
        List<JsonNode> rendered = Helm.template(
                "house", LEAST + "fluss: {external: 'fluss:9123'}\nflink: {external: 'http://flink:8081'}");

        assertThat(ofKind(rendered, "StatefulSet"))
                .extracting(set -> set.at("/metadata/name").asText())
                .containsExactly("house-server");
        assertThat(configuration(rendered))
                .contains("fluss:9123", "http://flink:8081")
                .doesNotContain("zookeeper");
    }

    @Test
    void opensOnlyTheServersPublicPortsToOtherPods() {
        List<String> open = new ArrayList<>();
        for (JsonNode policy : ofKind(Helm.template("house", LEAST), "NetworkPolicy")) {
            JsonNode pods = policy.at("/spec/podSelector");
            for (JsonNode rule : policy.at("/spec/ingress")) {
                if (rule.has("from")) {
                    assertThat(rule.get("from"))
                            .extracting(peer -> peer.get("podSelector"))
                            .containsExactly(pods);
                    assertThat(pods.get("matchLabels").fieldNames())
                            .toIterable()
                            .containsExactlyInAnyOrder("app.kubernetes.io/name", "app.kubernetes.io/instance");
                    open.add("all to each other");
                } else {
                    open.add(pods.get("matchLabels")
                                    .path("app.kubernetes.io/component")
                                    .asText()
                            + rule.findValuesAsText("port"));
                }
            }
        }
        assertThat(open).containsExactlyInAnyOrder("all to each other", "server[7480, 7481, 7482, 7485]");
    }

    @Test
    void installsAndUpgradesWhereTheRestrictedLevelIsEnforced() throws Exception {
        try (KubernetesApi api = new KubernetesApi()) {
            created(api.create(
                    "/api/v1/namespaces",
                    "metadata: {name: data, labels: {pod-security.kubernetes.io/enforce: restricted}}"));
            defineOperatorKind(api, "PodMonitor");
            defineOperatorKind(api, "PrometheusRule");
            release(api, MOST, "install");

            JsonNode sets =
                    api.get("/apis/apps/v1/namespaces/data/statefulsets").path("items");
            assertThat(sets).hasSize(6);
            // The level is enforced on pods, which a controller would make.
            for (JsonNode set : sets) {
                created(api.create(PODS, firstPod(set).toString()));
            }
            HttpResponse<String> asRoot = api.create(
                    PODS, firstPod(sets.get(0)).toString().replace("\"runAsNonRoot\":true", "\"runAsNonRoot\":false"));
            assertThat(asRoot.body()).contains("violates PodSecurity");
            assertThat(api.get("/apis/policy/v1/namespaces/data/poddisruptionbudgets")
                            .path("items"))
                    .hasSize(5);

            assertThat(helm(api, MOST + "zookeeper: {replicas: 5}", "upgrade").output())
                    .contains("zookeeper.replicas cannot change");
            assertThat(helm(api, MOST.replace("s3://lake/", "s3://other/"), "upgrade")
                            .output())
                    .contains("storage cannot change");
            release(api, MOST.replace("\"1.0\"", "\"1.1\"") + "stopped: true", "upgrade");
            assertThat(api.get("/apis/apps/v1/namespaces/data/statefulsets").path("items"))
                    .hasSize(6)
                    .allSatisfy(set -> {
                        assertThat(set.at("/spec/replicas").asInt(-1)).isZero();
                        assertThat(set.findValuesAsText("image")).containsExactly("mine/streamhouse:1.1");
                    });
        }
    }

    private static void release(KubernetesApi api, String values, String command) {
        Tool.Outcome outcome = helm(api, values, command);
        assertThat(outcome.status()).as(outcome.output()).isZero();
    }

    private static Tool.Outcome helm(KubernetesApi api, String values, String command) {
        return Helm.run(
                values,
                command,
                "house",
                Helm.chart().toString(),
                "--namespace",
                "data",
                "--kubeconfig",
                api.kubeconfig().toString());
    }

    /** Without the Prometheus Operator's schema for it. */
    private static void defineOperatorKind(KubernetesApi api, String kind) throws IOException {
        created(api.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", """
                metadata: {name: %2$ss.monitoring.coreos.com}
                spec:
                  group: monitoring.coreos.com
                  scope: Namespaced
                  names: {kind: %1$s, plural: %2$ss}
                  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
                """.formatted(
                        kind, kind.toLowerCase(Locale.ROOT))));
        Await.until(kind + " is served", () -> {
            try {
                return api.get("/apis/monitoring.coreos.com/v1")
                        .findValuesAsText("kind")
                        .contains(kind);
            } catch (IOException notYet) {
                return false;
            }
        });
    }

    private static JsonNode firstPod(JsonNode set) {
        ObjectNode pod = set.at("/spec/template").deepCopy();
        pod.withObject("/metadata").put("name", set.at("/metadata/name").asText() + "-0");
        for (JsonNode claim : set.at("/spec/volumeClaimTemplates")) {
            String name = claim.at("/metadata/name").asText();
            pod.withArray("/spec/volumes")
                    .addObject()
                    .put("name", name)
                    .putObject("persistentVolumeClaim")
                    .put("claimName", name);
        }
        return pod;
    }

    private static void created(HttpResponse<String> response) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(201);
    }

    static List<JsonNode> ofKind(List<JsonNode> rendered, String kind) {
        return rendered.stream()
                .filter(each -> each.path("kind").asText().equals(kind))
                .toList();
    }

    private static String configuration(List<JsonNode> rendered) {
        return ofKind(rendered, "ConfigMap").stream()
                .map(each -> each.at("/data/streamhouse.conf").asText())
                .collect(Collectors.joining());
    }
}
