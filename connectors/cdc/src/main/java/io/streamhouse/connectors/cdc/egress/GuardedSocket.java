package io.streamhouse.connectors.cdc.egress;

import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;

/** Judges the very address that it is to connect to, so that no second lookup can give another. */
public final class GuardedSocket extends Socket {
    private final Egress egress;
    private final int usualPort;

    public GuardedSocket(Egress egress, int usualPort) {
        this.egress = egress;
        this.usualPort = usualPort;
    }

    @Override
    public void connect(SocketAddress endpoint, int timeoutMillis) throws IOException {
        try {
            egress.require((InetSocketAddress) endpoint, usualPort);
        } catch (StreamhouseException e) {
            throw new IOException(e.getMessage(), e);
        }
        super.connect(endpoint, timeoutMillis);
    }
}
