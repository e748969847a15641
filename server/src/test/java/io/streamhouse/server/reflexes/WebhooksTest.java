package io.streamhouse.server.reflexes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.egress.Resolver;
import io.streamhouse.server.config.Config;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With a resolver of its own: nothing is looked up or sent. */
class WebhooksTest {
    private static final Resolver RESOLVER =
            name -> new InetAddress[] {InetAddress.getByName(name.startsWith("inward") ? "127.0.0.1" : "203.0.113.9")};
    private static final Webhooks ALLOWED = Webhooks.parse("Hooks.example.com, *.team.example 127.0.0.1:8080,[::1]:*");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://hooks.example.com/a?b=c",
                "HTTP://HOOKS.example.com:80",
                "https://u:p@a.b.team.example/",
                "http://127.0.0.1:8080/",
                "http://[::1]:9/"
            })
    void allows(String url) throws UnknownHostException {
        assertThat(ALLOWED.require(url, RESOLVER)).hasToString(url);
        assertThatThrownBy(() -> Config.load(null, Map.of()).webhooks().require(url, RESOLVER))
                .hasMessageContaining("allow-list");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://hooks.example.com:8443/secret",
                "http://hooks.example.com:443/secret",
                "https://hooks.example.com.other.example/secret",
                "https://myhooks.example.com/secret",
                "https://team.example/secret",
                "http://a.team.example/secret",
                "https://inward.team.example/secret",
                "https://myteam.example/secret",
                "https://hooks.example.com:secret@other.example/",
                "https://other.example/secret#@hooks.example.com",
                "https://other.example\\@hooks.example.com/secret",
                "https://secret@a@hooks.example.com/",
                "http://127.0.0.1/secret",
                "http://127.0.0.1:8081/secret",
                "http://[::1]:99999/secret",
                "ftp://hooks.example.com/secret",
                "hooks.example.com/secret",
                "https://hooks.example.com/secret\r\nA: b",
                ""
            })
    void refusesWithoutShowingTheUrl(String url) {
        assertThatThrownBy(() -> ALLOWED.require(url, RESOLVER))
                .isInstanceOf(StreamhouseException.class)
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }
}
