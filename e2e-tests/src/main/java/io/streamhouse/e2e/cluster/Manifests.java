package io.streamhouse.e2e.cluster;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;

/** What {@code helm template} rendered, and the one Secret that the chart refers to. */
record Manifests(List<JsonNode> documents, Map<String, String> secret) {
    static final String NAMESPACE = "default";
    static final String DOMAIN = NAMESPACE + ".svc.cluster.local";

    List<JsonNode> ofKind(String kind) {
        return documents.stream()
                .filter(document -> document.path("kind").asText().equals(kind))
                .toList();
    }

    List<PodSpec> pods() {
        return ofKind("StatefulSet").stream()
                .flatMap(set -> IntStream.range(0, set.at("/spec/replicas").asInt())
                        .mapToObj(ordinal -> new PodSpec(this, set, ordinal)))
                .toList();
    }

    static String name(JsonNode document) {
        return document.at("/metadata/name").asText();
    }

    static JsonNode named(Iterable<JsonNode> items, String pointer, String name) {
        return StreamSupport.stream(items.spliterator(), false)
                .filter(item -> item.at(pointer).asText().equals(name))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("The chart refers to " + name + ", and does not render it"));
    }

    String secret(String key) {
        return requireNonNull(secret.get(key), "the Secret has no " + key);
    }
}
