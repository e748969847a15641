package io.streamhouse.server.listen;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Looks the leader's name up for a relay's one thread, which a slow name server must not hold up. */
final class NameLookup implements AutoCloseable {
    private final ExecutorService threads =
            Executors.newCachedThreadPool(new DefaultThreadFactory("relay-names", true));
    private String asked = "";
    private CompletableFuture<Optional<InetAddress>> answer = CompletableFuture.completedFuture(Optional.empty());

    /** Empty if the name is not known. Those who ask for one name at the same time share a look-up. */
    CompletableFuture<Optional<InetAddress>> find(String host) {
        if (answer.isDone() || !host.equals(asked)) {
            asked = host;
            answer = CompletableFuture.supplyAsync(() -> resolve(host), threads);
        }
        return answer;
    }

    private static Optional<InetAddress> resolve(String host) {
        try {
            return Optional.of(InetAddress.getAllByName(host)[0]);
        } catch (UnknownHostException e) {
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
