package io.streamhouse.connectors.cdc.kafka.broker;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.egress.Egress;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.network.Selectable;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the clients of one URL, and judges each of their connections: brokers may name other hosts at any time, as leaders or
 * coordinators. The client has no setting for that, so its private selector is wrapped, and a version that has none is not used. Until
 * it is asked for something, a new client goes only to the URL's own brokers, which have just been judged.
 */
final class BrokerGuard {
    private final Egress egress;
    private volatile @Nullable StreamhouseException refusal;

    BrokerGuard(Egress egress) {
        this.egress = egress;
    }

    Admin admin(Map<String, Object> settings) {
        return guarded(Admin.create(settings), "client");
    }

    KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> settings) {
        return guarded(
                new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()),
                "delegate",
                "client",
                "client");
    }

    KafkaProducer<byte[], byte[]> producer(Map<String, Object> settings) {
        return guarded(
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()),
                "sender",
                "client");
    }

    @Nullable
    StreamhouseException refusal() {
        return refusal;
    }

    /** The client itself would only try again until its time is up. */
    void requireNoRefusal() {
        StreamhouseException last = refusal;
        if (last != null) {
            throw last;
        }
    }

    /** {@code path} has the fields that lead to the client's {@code NetworkClient}. */
    private <T extends AutoCloseable> T guarded(T client, String... path) {
        if (!egress.isGuarded()) {
            return client;
        }
        try {
            Object network = client;
            for (String name : path) {
                network = field(network, name).get(network);
            }
            Field selector = field(network, "selector");
            selector.set(network, judging((Selectable) selector.get(network)));
            return client;
        } catch (ReflectiveOperationException e) {
            IllegalStateException failure = new IllegalStateException("this Kafka client cannot be guarded", e);
            try {
                client.close();
            } catch (Exception also) {
                failure.addSuppressed(also);
            }
            throw failure;
        }
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private Object judging(Selectable selector) {
        return Proxy.newProxyInstance(
                Selectable.class.getClassLoader(), new Class<?>[] {Selectable.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("connect")) {
                        judge((InetSocketAddress) arguments[1]);
                    }
                    try {
                        return method.invoke(selector, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }

    private void judge(InetSocketAddress broker) throws IOException {
        try {
            egress.require(broker, KafkaUrl.DEFAULT_PORT);
        } catch (StreamhouseException e) {
            refusal = new StreamhouseException(e.code(), "Kafka's broker " + e.getMessage(), e.hint());
            throw new IOException(e.getMessage(), e);
        }
    }
}
