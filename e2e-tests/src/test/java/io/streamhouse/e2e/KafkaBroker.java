package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.Program;
import io.streamhouse.sandbox.TemporaryDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import kafka.Kafka;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;

/** Apache Kafka in a process of its own, with listeners that want nothing, TLS and a password, and a client certificate. */
final class KafkaBroker {
    static final String USER = "reader";
    static final String PASSWORD = "hunter2\"\\;@/#";

    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final String STORE_PASSWORD = "hunter2store";

    private final TemporaryDirectory directory = new TemporaryDirectory("streamhouse-kafka-");
    private final int port = Ports.freeRange(4);
    private final String clusterId = Uuid.randomUuid().toString();
    private final Admin admin;
    private Program process;

    /** What the broker's process runs. */
    static final class Launcher {
        public static void main(String[] arguments) {
            StorageTool.execute(
                    new String[] {"format", "--ignore-formatted", "-t", arguments[1], "-c", arguments[0]}, System.out);
            Kafka.main(new String[] {arguments[0]});
        }
    }

    KafkaBroker() {
        keytool("-genkeypair", "-keyalg", "EC", "-dname", "CN=broker", "-ext", "san=ip:127.0.0.1");
        keytool("-exportcert", "-rfc", "-file", certificate().toString());
        write(
                "log4j2.properties",
                "appender.out.type=Console\nappender.out.name=out\nrootLogger.level=warn\nrootLogger.appenderRef.out.ref=out\n");
        write("server.properties", """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://127.0.0.1:%1$d,SASL_SSL://127.0.0.1:%2$d,CONTROLLER://127.0.0.1:%3$d,SSL://127.0.0.1:%6$d
                controller.listener.names=CONTROLLER
                listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT,SSL:SSL
                controller.quorum.voters=1@127.0.0.1:%3$d
                log.dirs=%4$s/log
                ssl.keystore.location=%4$s/broker.p12
                ssl.keystore.password=%5$s
                listener.name.ssl.ssl.client.auth=required
                listener.name.ssl.ssl.truststore.type=PEM
                listener.name.ssl.ssl.truststore.location=%4$s/broker.pem
                sasl.enabled.mechanisms=SCRAM-SHA-512,PLAIN
                listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_plain="hunter2plain";
                listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                auto.create.topics.enable=false
                log.cleaner.enable=false
                log.retention.ms=-1
                broker.heartbeat.interval.ms=300
                broker.session.timeout.ms=4000
                """.formatted(
                        port, securePort(), port + 2, directory.path(), STORE_PASSWORD, port + 3));
        admin = Admin.create(Map.of("bootstrap.servers", address()));
        start();
    }

    void start() {
        process = Program.start(
                List.of(
                        tool("java"),
                        "-Xmx512m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Dlog4j2.configurationFile=" + file("log4j2.properties"),
                        Launcher.class.getName(),
                        file("server.properties").toString(),
                        clusterId),
                Map.of("CLASSPATH", System.getProperty("java.class.path")),
                "KILL");
        process.awaitReady(this::listens, LIMIT);
        await(admin.listTopics().names());
    }

    private boolean listens() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    /** {@code kill -9}. */
    void kill() {
        process.close();
    }

    String address() {
        return "127.0.0.1:" + port;
    }

    int securePort() {
        return port + 1;
    }

    /** For the listener that wants a client certificate, which takes the broker's own. */
    String certifiedUrl(String topic) {
        return "kafka://127.0.0.1:" + (port + 3) + "/" + topic + "?ssl.truststore.certificates=${file:" + certificate()
                + "}&ssl.keystore.location=" + file("broker.p12") + "&ssl.keystore.password=" + STORE_PASSWORD;
    }

    Path certificate() {
        return file("broker.pem");
    }

    Admin admin() {
        return admin;
    }

    /** Returns once the broker has heard of it from the controller. Until then it may have an earlier one of that name. */
    void createTopic(String name, int partitions) {
        Uuid id = await(admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1)))
                .topicId(name));
        Await.until(
                "the broker has " + name,
                () -> await(admin.listTopics().listings()).stream()
                        .anyMatch(topic -> topic.topicId().equals(id)));
    }

    KafkaProducer<String, String> producer(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", address());
        // A first batch that is refused by a partition just made must not be overtaken.
        all.put("max.in.flight.requests.per.connection", 1);
        return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
    }

    static <T> T await(Future<T> answer) {
        try {
            return answer.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    private void keytool(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                tool("keytool"),
                "-alias",
                "broker",
                "-keystore",
                file("broker.p12").toString(),
                "-storepass",
                STORE_PASSWORD));
        command.addAll(List.of(arguments));
        Program.start(command, Map.of(), "KILL").finish(LIMIT);
    }

    private static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    private Path file(String name) {
        return directory.path().resolve(name);
    }

    private void write(String name, String text) {
        try {
            Files.writeString(file(name), text, UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
