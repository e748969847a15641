package io.streamhouse.e2e.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One replica of a stateful set, as a kubelet would run it, but with a folder in place of each mount. */
record PodSpec(Manifests manifests, JsonNode set, int ordinal) {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w+)\\)");

    String name() {
        return Manifests.name(set) + "-" + ordinal;
    }

    String role() {
        return container().at("/args/1").asText();
    }

    String hostName() {
        return name() + "." + set.at("/spec/serviceName").asText() + "." + Manifests.DOMAIN;
    }

    JsonNode template() {
        return set.at("/spec/template");
    }

    JsonNode container() {
        JsonNode containers = template().at("/spec/containers");
        if (containers.size() != 1
                || containers.get(0).has("command")
                || template().path("spec").has("initContainers")) {
            throw new IllegalArgumentException(name() + " must have one container, with the image's own command");
        }
        return containers.get(0);
    }

    boolean isSelectedBy(JsonNode service) {
        JsonNode labels = template().at("/metadata/labels");
        return service.at("/spec/selector").properties().stream()
                .allMatch(label -> label.getValue().equals(labels.get(label.getKey())));
    }

    /** Takes a number or a port's name. */
    int port(JsonNode port) {
        return port.isInt()
                ? port.asInt()
                : Manifests.named(container().path("ports"), "/name", port.asText())
                        .path("containerPort")
                        .asInt();
    }

    /** How long a terminating pod goes on before SIGTERM. */
    Duration preStop() {
        JsonNode hook = container().at("/lifecycle/preStop");
        if (!hook.isMissingNode() && !hook.at("/exec/command/0").asText().equals("sleep")) {
            throw new IllegalArgumentException("This kind of hook is not supported here: " + hook);
        }
        return Duration.ofSeconds(hook.at("/exec/command/1").asInt(0));
    }

    Duration grace() {
        return Duration.ofSeconds(
                template().at("/spec/terminationGracePeriodSeconds").asInt(30));
    }

    List<String> arguments(Path root) {
        return container()
                .path("args")
                .valueStream()
                .map(argument -> mounted(root, argument.asText()))
                .toList();
    }

    Map<String, String> environment(Path root) {
        Map<String, String> environment = new HashMap<>();
        for (JsonNode variable : container().path("env")) {
            JsonNode from = variable.path("valueFrom");
            String value;
            if (from.isMissingNode()) {
                value = mounted(
                        root,
                        REFERENCE
                                .matcher(variable.path("value").asText())
                                .replaceAll(found -> Matcher.quoteReplacement(
                                        environment.getOrDefault(found.group(1), found.group()))));
            } else if (from.has("secretKeyRef")) {
                value = manifests.secret(from.at("/secretKeyRef/key").asText());
            } else if (from.at("/fieldRef/fieldPath").asText().equals("metadata.name")) {
                value = name();
            } else {
                throw new IllegalArgumentException("This kind of variable is not supported here: " + variable);
            }
            environment.put(variable.path("name").asText(), value);
        }
        return environment;
    }

    /** The path on this machine, if the text is one inside a mount. */
    String mounted(Path root, String text) {
        for (JsonNode mount : container().path("volumeMounts")) {
            String path = mount.path("mountPath").asText();
            if (text.equals(path) || text.startsWith(path + "/")) {
                return root.resolve(mount.path("name").asText()) + text.substring(path.length());
            }
        }
        return text;
    }

    /** Gives a new pod its volumes. Only a claim keeps what an earlier pod left in it. */
    void mount(Path root) throws IOException {
        for (JsonNode claim : set.at("/spec/volumeClaimTemplates")) {
            Files.createDirectories(root.resolve(Manifests.name(claim)));
        }
        for (JsonNode volume : template().at("/spec/volumes")) {
            Path folder =
                    Files.createDirectories(root.resolve(volume.path("name").asText()));
            try (Stream<Path> old = Files.walk(folder)) {
                for (Path path : old.skip(1).sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
            if (volume.has("configMap")) {
                JsonNode map = Manifests.named(
                        manifests.ofKind("ConfigMap"),
                        "/metadata/name",
                        volume.at("/configMap/name").asText());
                for (Map.Entry<String, JsonNode> file : map.path("data").properties()) {
                    Files.writeString(
                            folder.resolve(file.getKey()), file.getValue().asText());
                }
            }
            for (JsonNode item : volume.at("/secret/items")) {
                Files.writeString(
                        folder.resolve(item.path("path").asText()),
                        manifests.secret(item.path("key").asText()));
            }
        }
    }
}
