package io.streamhouse.e2e.cluster;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** A loopback address for each host name, in a range of this cluster's own, so that all pods can use the chart's ports. */
final class Network {
    private final String prefix = "127." + ThreadLocalRandom.current().nextInt(10, 250) + "."
            + ThreadLocalRandom.current().nextInt(256) + ".";
    private final Map<String, String> addresses = new LinkedHashMap<>();
    private final Map<Path, String> hostsFiles = new HashMap<>();

    synchronized String address(String hostName) {
        if (addresses.putIfAbsent(hostName, prefix + (addresses.size() + 1)) == null) {
            hostsFiles.forEach(this::write);
        }
        return requireNonNull(addresses.get(hostName));
    }

    /** Keeps a file for {@code jdk.net.hosts.file}, with which a JVM resolves no other name. As in a pod, the machine's name is the pod's address. */
    synchronized void keep(Path file, String hostName) {
        hostsFiles.put(file, address(hostName));
        write(file, address(hostName));
    }

    private void write(Path file, String own) {
        try {
            StringBuilder text = new StringBuilder("127.0.0.1 localhost\n");
            addresses.forEach((name, address) ->
                    text.append(address).append(' ').append(name).append('\n'));
            text.append(own)
                    .append(' ')
                    .append(Files.readAllLines(Path.of("/proc/sys/kernel/hostname"))
                            .get(0))
                    .append('\n');
            Files.move(Files.writeString(file.resolveSibling("hosts.new"), text), file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
