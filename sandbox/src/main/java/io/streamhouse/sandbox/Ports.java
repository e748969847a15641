package io.streamhouse.sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Finds free ports on loopback. */
public final class Ports {
    // Below the range that outgoing connections take from, so that a port is still free after a restart.
    // Each of two test processes has a share, or it could take the ports of the other's server while that restarts.
    // The third is for any other process, such as the demo that a test runs.
    private static final int SHARE = 7_500;
    private static final int FIRST = 10_000 + SHARE * (Integer.getInteger("streamhouse.test.fork", 0) % 3);
    private static final int LAST = FIRST + SHARE;

    private static int next = ThreadLocalRandom.current().nextInt(FIRST, LAST);

    private Ports() {}

    /**
     * The first of so many free ports in a row. None is given again until all others have been, since its server may bind it late,
     * not at all, or anew.
     */
    public static synchronized int freeRange(int count) {
        for (int tried = 0; tried < SHARE; tried += count) {
            int first = next + count > LAST ? FIRST : next;
            next = first + count;
            if (areFree(first, count)) {
                return first;
            }
        }
        throw new SandboxException("Found no " + count + " free ports in a row between " + FIRST + " and " + LAST);
    }

    /** It binds each for a moment, so it is no way to wait for a server that is about to. */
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
