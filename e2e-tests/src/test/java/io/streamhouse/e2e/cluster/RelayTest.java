package io.streamhouse.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.e2e.Await;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RelayTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @Test
    void aBlackHoleDelaysAndACutResets() throws IOException {
        try (ServerSocket target = new ServerSocket(0, 5, LOOPBACK);
                Relay relay = new Relay(
                        new InetSocketAddress(LOOPBACK, 0),
                        () -> Optional.of(new InetSocketAddress(LOOPBACK, target.getLocalPort())));
                Socket client = new Socket(LOOPBACK, relay.port());
                Socket server = target.accept()) {
            relay.blackHole();
            client.getOutputStream().write(7);
            Await.until("it is held back", () -> relay.hindered() == 1);
            assertThat(server.getInputStream().available()).isZero();
            relay.mend();
            assertThat(server.getInputStream().read()).isEqualTo(7);
            server.getOutputStream().write(8);
            assertThat(client.getInputStream().read()).isEqualTo(8);

            relay.cut();
            assertThatThrownBy(() -> client.getInputStream().read()).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> {
                        try (Socket refused = new Socket(LOOPBACK, relay.port())) {
                            refused.getInputStream().read();
                        }
                    })
                    .isInstanceOf(IOException.class);
        }
    }
}
