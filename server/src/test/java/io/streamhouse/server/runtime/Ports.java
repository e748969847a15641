package io.streamhouse.server.runtime;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;
import java.util.stream.IntStream;

/** Finds ports for a test, below those that the system hands out by itself. */
final class Ports {
    private static final int RUN = 4;

    private Ports() {}

    /** The first of several in a row that are free. */
    static int freeRun() {
        return new Random()
                .ints(200, 20_000, 30_000)
                .filter(first -> IntStream.range(first, first + RUN).allMatch(Ports::isFree))
                .findFirst()
                .orElseThrow();
    }

    static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getByName(EmbeddedFluss.LOOPBACK));
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = listen(port)) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
