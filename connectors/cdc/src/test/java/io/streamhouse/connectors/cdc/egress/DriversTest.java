package io.streamhouse.connectors.cdc.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.connectors.cdc.kafka.broker.KafkaUrl;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlUrl;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DriversTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://u:${env:PATH}@127.0.0.1/d                  | ${env:
            ${file:url.txt}                                       | ${file:
            postgres://u@127.0.0.1/d?sslrootcert=a.pem            | sslrootcert, which names a file
            postgres://u@127.0.0.1/d?sslkey=a.pk8                 | sslkey, which
            postgres://u@127.0.0.1/d?sslcert=a.pem                | sslcert, which
            postgres://u@127.0.0.1/d?socketFactory=a.B            | not supported
            postgres://u@127.0.0.1/d?host=127.0.0.2               | not supported
            postgres://u@127.0.0.1,127.0.0.2/d                    | not that of a Postgres
            postgres://u@127.0.0.1:3306/d                         | 127.0.0.1:3306 is not on
            mysql://u:${file:a}@127.0.0.1/d                       | ${file:
            mysql://u@127.0.0.1/d?ssl-ca=a.pem                    | ssl-ca, which
            mysql://u@127.0.0.1/d?ssl-keystore=a.p12              | ssl-keystore, which
            mysql://u@127.0.0.1/d?localSocket=a.sock              | not supported
            mysql://u@127.0.0.1:3306,127.0.0.2:3306/d             | not that of a MySQL
            mysql://u@address=(host=127.0.0.2)/d                  | not that of a MySQL
            mysql://u@127.0.0.2/d                                 | 127.0.0.2:3306 is not on
            kafka://u:${env:PATH}@127.0.0.1/t                     | ${env:
            kafka://127.0.0.1/t?ssl.truststore.location=a.pem     | ssl.truststore.location, which
            kafka://127.0.0.1/t?ssl.keystore.location=a.p12       | ssl.keystore.location, which
            kafka://127.0.0.1/t?ssl.engine.factory.class=a.B      | cannot have
            kafka://127.0.0.1,127.0.0.2/t                         | 127.0.0.2:9092 is not on
            """)
    void aGuardedUrlIsRefusedAsItIsRead(String url, String words) {
        Egress egress = Egress.guarded("127.0.0.1");
        assertThatThrownBy(() -> {
                    switch (url.substring(0, 5)) {
                        case "mysql" -> MySqlUrl.parse(url, egress);
                        case "kafka" -> KafkaUrl.parse(url, egress);
                        default -> PostgresUrl.parse(url, egress);
                    }
                })
                .hasMessageContaining(words);
    }

    /** As when a name has changed its address since the URL was read. */
    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void theDriverConnectsOnlyWhereItsSocketAllows(String kind) throws IOException {
        try (ServerSocketChannel server = ServerSocketChannel.open()) {
            server.bind(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0))
                    .configureBlocking(false);
            String address = "127.0.0.1:" + server.socket().getLocalPort();
            assertThatThrownBy(() -> connect(kind, address, "127.0.0.1:1"))
                    .hasStackTraceContaining(address + " is not on the allow-list");
            assertThat(server.accept()).isNull();

            assertThatThrownBy(() -> connect(kind, address, address)).hasStackTraceContaining("timed out");
            try (SocketChannel accepted = server.accept()) {
                assertThat(accepted).isNotNull();
            }
        }
    }

    private static void connect(String kind, String address, String list) throws SQLException {
        boolean postgres = kind.equals("postgresql");
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user",
                "u",
                "password",
                "p",
                "sslResponseTimeout",
                "200",
                "socketTimeout",
                postgres ? "1" : "200",
                "connectTimeout",
                postgres ? "1" : "500"));
        GuardedSockets.configure(properties, Egress.guarded(list), 1);
        Driver driver = postgres ? new org.postgresql.Driver() : new org.mariadb.jdbc.Driver();
        driver.connect("jdbc:" + kind + "://" + address + "/d", properties).close();
    }
}
