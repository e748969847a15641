package io.streamhouse.e2e.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Passes TCP connections on, until it is cut or made a black hole. */
public final class Relay implements AutoCloseable {
    private enum State {
        OPEN,
        CUT,
        BLACK_HOLE
    }

    private final ServerSocket listener;
    private final Supplier<Optional<InetSocketAddress>> target;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicLong hindered = new AtomicLong();
    private State state = State.OPEN;

    /** @param target asked for each connection, which is reset if there is none */
    public Relay(InetSocketAddress address, Supplier<Optional<InetSocketAddress>> target) {
        this.target = target;
        try {
            listener = new ServerSocket(address.getPort(), 200, address.getAddress());
        } catch (IOException e) {
            throw new UncheckedIOException("Could not listen on " + address, e);
        }
        inBackground(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Resets every connection, and each new one. */
    public void cut() {
        enter(State.CUT);
        sockets.forEach(this::reset);
    }

    /** Passes nothing on and closes nothing. What was sent meanwhile arrives after {@link #mend}, as it does after a partition. */
    public void blackHole() {
        enter(State.BLACK_HOLE);
    }

    public void mend() {
        enter(State.OPEN);
    }

    /** How many connections it has refused, and how many messages it has held back. */
    public long hindered() {
        return hindered.get();
    }

    private synchronized void enter(State next) {
        state = next;
        notifyAll();
    }

    /** Waits out a black hole. */
    private synchronized boolean mayPass() throws InterruptedException {
        if (state != State.OPEN) {
            hindered.incrementAndGet();
        }
        while (state == State.BLACK_HOLE) {
            wait();
        }
        return state == State.OPEN;
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Socket client = listener.accept();
                sockets.add(client);
                inBackground(() -> serve(client));
            } catch (IOException e) {
                // It was closed, which ends the loop.
            }
        }
    }

    private void serve(Socket client) {
        Socket server = new Socket(Proxy.NO_PROXY);
        sockets.add(server);
        try {
            Optional<InetSocketAddress> address = mayPass() ? target.get() : Optional.empty();
            server.connect(address.orElseThrow(ConnectException::new));
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            Thread answers = inBackground(() -> copy(server, client));
            copy(client, server);
            answers.join();
            client.close();
            server.close();
        } catch (IOException | InterruptedException e) {
            reset(client);
            reset(server);
        } finally {
            sockets.remove(client);
            sockets.remove(server);
        }
    }

    private void copy(Socket from, Socket to) {
        byte[] buffer = new byte[32 << 10];
        try {
            while (true) {
                int count = from.getInputStream().read(buffer);
                if (!mayPass()) {
                    throw new SocketException("cut");
                } else if (count < 0) {
                    to.shutdownOutput();
                    return;
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException | InterruptedException e) {
            reset(from);
            reset(to);
        }
    }

    private void reset(Socket socket) {
        try (socket) {
            socket.setSoLinger(true, 0);
        } catch (IOException e) {
            // It was closed already.
        }
    }

    private static Thread inBackground(Runnable task) {
        Thread thread = new Thread(task, "relay");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            cut();
        }
    }
}
