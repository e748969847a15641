package io.streamhouse.connectors.cdc.kafka.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.kafka.message.Format;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.ApiVersionsResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A broker that is allowed advertises another, which is not. Both are this test's own. */
@Timeout(20)
class BrokerGuardTest {
    private static final String HOST = "127.0.0.1";

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private ServerSocket first;
    private ServerSocketChannel advertised;
    private KafkaUrl url;
    private String refusal;

    @BeforeEach
    void start() throws IOException {
        first = new ServerSocket(0, 10, InetAddress.getByName(HOST));
        advertised = ServerSocketChannel.open().bind(new InetSocketAddress(HOST, 0));
        advertised.configureBlocking(false);
        threads.execute(this::accept);
        String address = HOST + ":" + first.getLocalPort();
        url = KafkaUrl.parse("kafka://" + address + "/t", Egress.guarded(address));
        refusal = "Kafka's broker " + HOST + ":" + advertised.socket().getLocalPort() + " is not on the allow-list";
    }

    @AfterEach
    void nothingReachedTheOther() throws IOException {
        try (ServerSocketChannel other = advertised) {
            first.close();
            threads.shutdownNow();
            assertThat(other.accept()).isNull();
        }
    }

    @Test
    void holdsForTheAdmin() {
        try (Topic topic = new Topic(url)) {
            assertThatThrownBy(topic::look).hasMessage(refusal);
        }
    }

    @Test
    void holdsForTheConsumer() {
        try (Feed feed = new Feed(url, Format.JSON)) {
            feed.seek(Map.of(0, Place.at(0)));
            assertThatThrownBy(() -> {
                        while (!feed.awaitMore(Duration.ofSeconds(1))) {
                            Thread.onSpinWait();
                        }
                    })
                    .hasMessage(refusal);
        }
    }

    @Test
    void holdsForTheProducer() throws InterruptedException {
        Map<String, Object> settings = url.clientSettings();
        settings.put("enable.idempotence", false);
        Producer<byte[], byte[]> producer = url.guard().producer(settings);
        try {
            Future<?> sent = producer.send(new ProducerRecord<>("t", new byte[1]));
            while (url.guard().refusal() == null && !sent.isDone()) {
                Thread.sleep(10);
            }
            assertThat(KafkaErrors.explain(url, new IOException())).hasMessage(refusal);
        } finally {
            producer.close(Duration.ZERO);
        }
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = first.accept();
                threads.execute(() -> serve(socket));
            }
        } catch (IOException ignored) {
            // The test is over.
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            DataOutputStream out = new DataOutputStream(socket.getOutputStream());
            while (true) {
                RequestHeader header = RequestHeader.parse(ByteBuffer.wrap(in.readNBytes(in.readInt())));
                ByteBuffer answer = RequestUtils.serialize(
                        header.toResponseHeader().data(),
                        header.toResponseHeader().headerVersion(),
                        header.apiKey() == ApiKeys.API_VERSIONS ? versions() : metadata(),
                        header.apiVersion());
                out.writeInt(answer.remaining());
                out.write(answer.array(), 0, answer.remaining());
            }
        } catch (IOException ignored) {
            // The client has gone.
        }
    }

    private static ApiMessage versions() {
        ApiVersionsResponseData versions = new ApiVersionsResponseData();
        List.of(ApiKeys.API_VERSIONS, ApiKeys.METADATA)
                .forEach(key -> versions.apiKeys().add(ApiVersionsResponse.toApiVersion(key)));
        return versions;
    }

    private ApiMessage metadata() {
        MetadataResponseData metadata = new MetadataResponseData().setControllerId(1);
        metadata.brokers()
                .add(new MetadataResponseData.MetadataResponseBroker()
                        .setNodeId(1)
                        .setHost(HOST)
                        .setPort(advertised.socket().getLocalPort()));
        metadata.topics()
                .add(new MetadataResponseData.MetadataResponseTopic()
                        .setName("t")
                        .setPartitions(List.of(new MetadataResponseData.MetadataResponsePartition().setLeaderId(1))));
        return metadata;
    }
}
