package io.streamhouse.sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Finds free ports on loopback. */
public final class Ports {
    // Below the range that outgoing connections take from, so that a port is still free after a restart.
    // Each of two test processes has a half, or it could take the ports of the other's server while that restarts.
    private static final int HALF = 11_000;
    private static final int FIRST = 10_000 + HALF * (Integer.getInteger("streamhouse.test.fork", 0) % 2);
    private static final int LAST = FIRST + HALF;
    private static final int ATTEMPTS = 200;

    private Ports() {}

    /** The first of so many free ports in a row. */
    public static int freeRange(int count) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            int first = ThreadLocalRandom.current().nextInt(FIRST, LAST - count);
            if (areFree(first, count)) {
                return first;
            }
        }
        throw new SandboxException("Found no " + count + " free ports in a row between " + FIRST + " and " + LAST);
    }

    public static boolean areFree(int first, int count) {
        for (int port = first; port < first + count; port++) {
            try (ServerSocket socket = new ServerSocket()) {
                socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            } catch (IOException e) {
                return false;
            }
        }
        return true;
    }
}
