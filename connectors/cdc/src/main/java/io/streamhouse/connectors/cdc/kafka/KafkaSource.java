package io.streamhouse.connectors.cdc.kafka;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.connectors.cdc.Checklist;
import io.streamhouse.connectors.cdc.Connector;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.kafka.broker.Greeting;
import io.streamhouse.connectors.cdc.kafka.broker.KafkaErrors;
import io.streamhouse.connectors.cdc.kafka.broker.KafkaUrl;
import io.streamhouse.connectors.cdc.kafka.broker.Topic;
import io.streamhouse.storage.hot.HotStore;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/** A Kafka topic as a source. Nothing is ever created in Kafka, so there is nothing to watch or to clean up there. */
public final class KafkaSource implements Connector {

    private final Egress egress;

    public KafkaSource(Egress egress) {
        this.egress = egress;
    }

    /** With the URL's settings, so that those get a better answer than that there is no such option. */
    @Override
    public Set<String> options() {
        return Stream.concat(KafkaOptions.NAMES.stream(), KafkaUrl.SETTINGS.stream())
                .collect(Collectors.toSet());
    }

    @Override
    public Checked check(
            String name, String urlText, List<TableReference> tables, Map<String, String> given, Checklist checks) {
        KafkaUrl url = KafkaUrl.parse(urlText, egress);
        checks.begin("The topic's options are valid");
        if (!tables.isEmpty()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "A Kafka source has no tables to choose from",
                    "Leave out FOR TABLES: the URL names the topic, and the option table names its table.");
        }
        requireNoSettings(given);
        Map<String, String> options = new HashMap<>(given);
        options.putIfAbsent(KafkaOptions.TABLE, KafkaOptions.defaultTable(url.topic(), given));
        KafkaOptions.of(options);
        checks.begin("The brokers answer, and the topic can be read");
        requireReadable(url);
        return new Checked(
                new SourceSpec(name, SourceKind.KAFKA, urlText, List.of(), "", options), url.toString(), Set.of(name));
    }

    @Override
    public String checkUrl(String urlText) {
        KafkaUrl url = KafkaUrl.parse(urlText, egress);
        requireReadable(url);
        return url.toString();
    }

    @Override
    public Map<String, String> alterOptions(SourceSpec source, Map<String, String> changes) {
        requireNoSettings(changes);
        Map<String, String> options = new HashMap<>(source.options());
        changes.forEach((name, value) -> {
            if (!KafkaOptions.ALTERABLE.contains(name)) {
                throw KafkaOptions.invalid(
                        "The option " + name + " is fixed when the source is created",
                        "Create another source, or change one of " + String.join(", ", KafkaOptions.ALTERABLE) + ".");
            }
            options.compute(name, (key, old) -> value.equalsIgnoreCase("default") ? null : value);
        });
        KafkaOptions.of(options);
        return options;
    }

    private static void requireNoSettings(Map<String, String> options) {
        options.keySet().stream().filter(KafkaUrl.SETTINGS::contains).findAny().ifPresent(name -> {
            throw KafkaOptions.invalid(name + " belongs in the URL", "Write kafka://host:9093/topic?" + name + "=...");
        });
    }

    private static void requireReadable(KafkaUrl url) {
        Greeting.requireBroker(url);
        try (Topic topic = new Topic(url)) {
            topic.look();
        } catch (KafkaException e) {
            throw KafkaErrors.explain(url, e);
        }
    }

    @Override
    public Ingest ingest(IngestCatalog catalog, HotStore hot, long sourceId, Path scratch) {
        return new KafkaIngest(catalog, hot, sourceId, egress);
    }

    /** Kafka keeps no log for our sake, and the cuts are timed by our own clock. */
    @Override
    public Probe probe(SourceSpec source, Clock clock) {
        if (source.guardedUser() != null) {
            // For the refusal, if its brokers are no longer allowed.
            KafkaUrl.parse(source.url(), egress);
        }
        return new Probe(null, 0);
    }
}
