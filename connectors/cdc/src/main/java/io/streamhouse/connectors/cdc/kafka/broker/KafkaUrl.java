package io.streamhouse.connectors.cdc.kafka.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Jaas;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.egress.AllowedHosts;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.egress.GuardedSocket;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URLDecoder;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code kafka://[user:password@]host:port[,host:port]/topic[?setting=value&...]}. Only listed settings pass to the
 * client, since others name classes to load. Its text has no secrets.
 */
public final class KafkaUrl {
    static final int DEFAULT_PORT = 9092;

    private static final String PROTOCOL = "security.protocol";
    private static final String MECHANISM = "sasl.mechanism";
    private static final List<String> STORE_TYPES = List.of("JKS", "PKCS12", "PEM");
    private static final Map<String, List<String>> CHOICES = Map.of(
            PROTOCOL,
            List.of("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"),
            MECHANISM,
            List.of("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"),
            "ssl.truststore.type",
            STORE_TYPES,
            "ssl.keystore.type",
            STORE_TYPES);
    private static final List<String> SECRETS =
            List.of("ssl.truststore.password", "ssl.keystore.password", "ssl.key.password", "ssl.keystore.key");
    private static final List<String> OTHERS = List.of(
            "ssl.truststore.location",
            "ssl.truststore.certificates",
            "ssl.keystore.location",
            "ssl.keystore.certificate.chain",
            "ssl.endpoint.identification.algorithm",
            "ssl.protocol",
            "ssl.enabled.protocols",
            "ssl.cipher.suites",
            "client.id",
            "client.rack");

    /** The settings that a URL may have. */
    public static final List<String> SETTINGS = Stream.of(CHOICES.keySet(), SECRETS, OTHERS)
            .flatMap(Collection::stream)
            .sorted()
            .toList();

    private static final String HOST = "(?:[\\w.-]++|\\[[\\p{XDigit}:.]++])(?::\\d{1,5})?";
    private static final Pattern URL = Pattern.compile(
            "(?is)kafka://(?:([^:@/?]*+):(.*?)@)??(" + HOST + "(?:," + HOST + ")*+)/([\\w.-]{1,249})(?:\\?(.*))?");

    private static final int LAST_PORT = 65_535;
    private static final String FORM =
            "Write kafka://host:9092/topic, or kafka://user:password@host:9093/topic?security.protocol=SASL_SSL.";

    private final List<InetSocketAddress> brokers;
    private final Egress egress;
    private final BrokerGuard guard;
    private final String topic;
    private final @Nullable String user;
    private final String password;
    private final Map<String, String> settings;

    private KafkaUrl(Matcher url, Egress egress) {
        this.egress = egress;
        guard = new BrokerGuard(egress);
        user = url.group(1) == null ? null : decode(url.group(1));
        password = url.group(2) == null ? "" : decode(url.group(2));
        brokers = Stream.of(url.group(3).split(",")).map(KafkaUrl::address).toList();
        topic = url.group(4);
        settings = settings(Objects.requireNonNullElse(url.group(5), ""));
        boolean tls = settings.keySet().stream().anyMatch(name -> name.startsWith("ssl."));
        // A password goes in the clear only if that is asked for.
        settings.putIfAbsent(PROTOCOL, user != null ? "SASL_SSL" : tls ? "SSL" : "PLAINTEXT");
        if (protocol().startsWith("SASL") != (user != null) || (user == null && settings.containsKey(MECHANISM))) {
            throw invalid(
                    "A user and password go with SASL_SSL or SASL_PLAINTEXT, and neither goes without the other", FORM);
        }
        if (tls && !usesTls()) {
            throw invalid(
                    "The URL has ssl settings, but " + protocol() + " does not use TLS",
                    "Set security.protocol to SSL or SASL_SSL.");
        }
    }

    public static KafkaUrl parse(String text, Egress egress) {
        Matcher url = URL.matcher(egress.fill(text));
        if (!url.matches()) {
            throw invalid("That is not the URL of a Kafka topic", FORM);
        }
        KafkaUrl parsed = new KafkaUrl(url, egress);
        egress.requireNoFiles(parsed.settings.keySet(), List.of("ssl.truststore.location", "ssl.keystore.location"));
        parsed.brokers.forEach(broker ->
                egress.require(new AllowedHosts.Destination(broker.getHostString(), broker.getPort(), DEFAULT_PORT)));
        return parsed;
    }

    private static InetSocketAddress address(String text) {
        int colon = text.endsWith("]") ? -1 : text.lastIndexOf(':');
        int port = colon < 0 ? DEFAULT_PORT : Integer.parseInt(text.substring(colon + 1));
        if (port == 0 || port > LAST_PORT) {
            throw invalid("The URL has a port that is out of range", FORM);
        }
        return InetSocketAddress.createUnresolved(colon < 0 ? text : text.substring(0, colon), port);
    }

    private static Map<String, String> settings(String query) {
        Map<String, String> settings = new TreeMap<>();
        for (String pair : query.isEmpty() ? new String[0] : query.split("&", -1)) {
            String[] parts = pair.split("=", 2);
            String name = parts[0];
            if (parts.length < 2 || !SETTINGS.contains(name)) {
                // Anything else may be the rest of a password with an ampersand in it.
                boolean showable =
                        name.matches("(ssl|sasl|security|client|group|auto|config|metric|interceptor)\\.[a-z.]{1,60}");
                throw invalid(
                        "The URL cannot have " + (showable ? "the setting " + name : "one of its settings"),
                        "A user and password go before the host. The settings are " + String.join(", ", SETTINGS)
                                + ".");
            }
            List<String> choices = CHOICES.get(name);
            String value = choices == null ? decode(parts[1]) : parts[1].toUpperCase(Locale.ROOT);
            if (choices != null && !choices.contains(value)) {
                throw invalid(
                        "That " + name + " is not supported", "Choose one of " + String.join(", ", choices) + ".");
            }
            if (settings.put(name, value) != null) {
                throw invalid("The URL has " + name + " twice", "Give it once.");
            }
        }
        return settings;
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw invalid("The URL has a % that starts no escape", "Write a percent sign as %25.");
        }
    }

    private static StreamhouseException invalid(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_REQUEST, message, hint);
    }

    public String topic() {
        return topic;
    }

    List<InetSocketAddress> brokers() {
        return brokers;
    }

    BrokerGuard guard() {
        return guard;
    }

    Socket socket() {
        return new GuardedSocket(egress, DEFAULT_PORT);
    }

    String servers() {
        return brokers.stream()
                .map(each -> each.getHostString() + ":" + each.getPort())
                .collect(Collectors.joining(","));
    }

    String protocol() {
        return requireNonNull(settings.get(PROTOCOL));
    }

    boolean usesTls() {
        return protocol().endsWith("SSL");
    }

    /** What every client of these brokers is given. */
    Map<String, Object> clientSettings() {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", servers());
        all.putIfAbsent("client.id", "streamhouse");
        all.put("enable.metrics.push", false);
        all.put("metric.reporters", "");
        for (String store : List.of("ssl.truststore", "ssl.keystore")) {
            boolean inline = settings.containsKey(store + ".certificates") || settings.containsKey(store + ".key");
            if (inline || settings.getOrDefault(store + ".location", "").matches("(?i).*\\.(pem|crt)")) {
                all.putIfAbsent(store + ".type", "PEM");
            }
        }
        if (user != null) {
            all.putIfAbsent(MECHANISM, "PLAIN");
            String module = "PLAIN".equals(all.get(MECHANISM)) ? "plain.PlainLoginModule" : "scram.ScramLoginModule";
            all.put(
                    "sasl.jaas.config",
                    "org.apache.kafka.common.security." + module + " required username=" + Jaas.quote(user)
                            + " password=" + Jaas.quote(password) + ";");
        }
        return all;
    }

    /** Takes this URL's secrets out of someone else's message. */
    String scrub(String message) {
        return Stream.concat(Stream.of(password), SECRETS.stream().map(name -> settings.getOrDefault(name, "")))
                .filter(secret -> !secret.isEmpty())
                .reduce(message, (text, secret) -> text.replace(secret, "***"));
    }

    @Override
    public String toString() {
        return "kafka://" + (user == null ? "" : user + "@") + servers() + "/" + topic;
    }
}
