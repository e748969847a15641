package io.streamhouse.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.streamhouse.sandbox.TemporaryDirectory;
import io.streamhouse.sandbox.Tool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The real {@code helm} on the checkout's chart, kept away from the user's clusters and settings. */
public final class Helm {
    private Helm() {}

    public static Path chart() {
        return Distribution.checkout().resolve("helm");
    }

    /** The documents that {@code helm template} renders for the namespace {@code default}. */
    public static List<JsonNode> template(String release, String valuesYaml) {
        Tool.Outcome rendered = run(valuesYaml, "template", release, chart().toString());
        if (rendered.status() != 0) {
            throw new IllegalArgumentException(rendered.output());
        }
        return documents(rendered.output());
    }

    /** Runs a command that takes {@code --values}. */
    public static Tool.Outcome run(String valuesYaml, String... arguments) {
        try (TemporaryDirectory directory = new TemporaryDirectory("streamhouse-helm-")) {
            Path values = Files.writeString(directory.path().resolve("values.yaml"), valuesYaml);
            Map<String, String> environment = new HashMap<>(Map.of("HELM_NAMESPACE", "default"));
            for (String name : List.of("KUBECONFIG", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME")) {
                environment.put(name, directory.path().resolve(name).toString());
            }
            return Tool.HELM.run(
                    environment,
                    Stream.concat(Stream.of(arguments), Stream.of("--values", values.toString()))
                            .toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Those of a YAML text that are not empty. */
    public static List<JsonNode> documents(String yaml) {
        try (MappingIterator<JsonNode> documents =
                new YAMLMapper().readerFor(JsonNode.class).readValues(yaml)) {
            return documents.readAll().stream().filter(JsonNode::isObject).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
