package io.streamhouse.connectors.cdc.kafka.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.egress.Egress;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import javax.security.auth.login.AppConfigurationEntry;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaUrlTest {
    @Test
    void severalBrokersAndAPasswordWithMarksInItAreRead() {
        KafkaUrl url = KafkaUrl.parse(
                "kafka://me:hunter2@/#@one,[::1]:9/a.b-c?ssl.key.password=x+y%26&ssl.truststore.location=/ca.pem",
                Egress.OPEN);
        assertThat(url).hasToString("kafka://me@one:9092,[::1]:9/a.b-c");
        assertThat(url.clientSettings())
                .containsEntry("security.protocol", "SASL_SSL")
                .containsEntry("ssl.key.password", "x+y&")
                .containsEntry("ssl.truststore.type", "PEM");
        assertThat(url.scrub("hunter2@/# and x+y&")).isEqualTo("*** and ***");
    }

    @Test
    void anAtSignInASettingStartsNoHost() {
        assertThat(KafkaUrl.parse("kafka://host:1/t?ssl.key.password=a@b/c", Egress.OPEN))
                .hasToString("kafka://host:1/t");
    }

    @Property(tries = 300, seed = "1")
    void anyPasswordReachesTheLoginModuleAsOneValue(
            @ForAll
                    @StringLength(max = 12)
                    @Chars({'"', '\\', ';', ' ', '\n', '\r', '=', 'n', '1', '/', '*', '$', '{', '\u20ac'})
                    String password) {
        String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");
        Object jaas = KafkaUrl.parse("kafka://me:" + encoded + "@host/t", Egress.OPEN)
                .clientSettings()
                .get("sasl.jaas.config");
        List<AppConfigurationEntry> entries = JaasContext.loadClientContext(
                        Map.of("sasl.jaas.config", new Password(jaas.toString())))
                .configurationEntries();
        assertThat(entries).hasSize(1);
        assertThat(entries.get(0).getOptions()).isEqualTo(Map.of("username", "me", "password", password));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://me:hunter2@host/t",
                "kafka://me:hunter2@host",
                "kafka://me:hunter2@host:99999/t",
                "kafka://me:hunter2%@host/t",
                "kafka://me:hunter2@host/t?security.protocol=SSL",
                "kafka://host/t?security.protocol=SASL_SSL",
                "kafka://host/t?security.protocol=PLAINTEXT&ssl.key.password=hunter2",
                "kafka://host/t?ssl.key.password=a&hunter2=b",
                "kafka://host/t?sasl.jaas.config=hunter2",
                "kafka://host/t?interceptor.classes=a.B",
                "kafka://host/t?ssl.engine.factory.class=a.B",
                "kafka://host/t?config.providers=file",
                "kafka://me:hunter2@host/t?sasl.mechanism=OAUTHBEARER",
                "kafka://host/t?ssl.keystore.type=PKCS11"
            })
    void whatIsNotListedIsRefusedWithoutShowingASecret(String url) {
        assertThatThrownBy(() -> KafkaUrl.parse(url, Egress.OPEN))
                .isInstanceOfSatisfying(
                        StreamhouseException.class,
                        e -> assertThat(StreamhouseException.describe(e)).doesNotContain("hunter2"));
    }
}
