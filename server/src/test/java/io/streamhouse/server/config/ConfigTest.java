package io.streamhouse.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.tiering.TieringSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
    @TempDir
    Path folder;

    private Config load(String text, Map<String, String> environment) throws IOException {
        return Config.load(Files.writeString(folder.resolve("streamhouse.conf"), text), environment);
    }

    @Test
    void aFileAsPeopleSaveItReadsLikeACleanOneAndTheEnvironmentWins() throws IOException {
        Config clean = load("warehouse = /mnt/lake\nquery.time_limit = 30s\ncache.size = 2GB\n", Map.of());

        assertThat(load(
                        "\uFEFF# mine\r\n\r\n  Warehouse: \"/mnt/lake/\"\r\nquery.time_limit=30s  # short\r\ncache.size = 1GB",
                        Map.of("STREAMHOUSE_CACHE_SIZE", "2GB")))
                .isEqualTo(clean);
        assertThat(clean.queries().queryTime()).isEqualTo(Duration.ofSeconds(30));
        assertThat(clean.cacheBytes()).isEqualTo(2L << 30);
    }

    @ParameterizedTest
    @CsvSource({
        "warehose = /x, Did you mean warehouse?",
        "s3cret, Line 1",
        "warehouse = lake, absolute path",
        "tiering.writers = 1, from 2 to 64",
        "cache.size = big, not a size",
        "zookeeper.servers = a:99999, not a list of servers",
        "server.url = http://me:s3cret@host, not a server's address",
        "node.bind = 0.0.0.0, needs the setting node.address"
    })
    void aBadLineIsNamed(String line, String text) {
        assertThatThrownBy(() -> load(line, Map.of()))
                .satisfies(failure -> assertThat(StreamhouseException.describe(failure))
                        .contains(text)
                        .doesNotContain("s3cret"));
    }

    @Test
    void theDefaultsAreThoseOfTheModules() {
        Config config = Config.load(null, Map.of());
        assertThat(config.queries()).isEqualTo(SqlLimits.DEFAULT);
        assertThat(config.tiering()).isEqualTo(TieringSettings.DEFAULT);
    }

    @ParameterizedTest
    @CsvSource({"tablet-12.tablets.svc3, 12", "tablet2, 2", "tablet, ", "10.0.0.7, "})
    void aNodeTakesItsNumberFromItsName(String address, @Nullable Integer id) throws IOException {
        assertThat(load("node.address = " + address, Map.of()).cluster().node().id())
                .isEqualTo(id);
    }

    /** With {@code -Dstreamhouse.docs.write=true} it writes the table first. */
    @Test
    void theManualHasTheTableOfKeys() throws IOException {
        Path page = Path.of("../docs/configuration.md");
        String text = Files.readString(page);
        String wanted = text.replaceFirst("(?m)^\\| Key .*\n(\\|.*\n)+", Matcher.quoteReplacement(Key.table()));
        if (Boolean.getBoolean("streamhouse.docs.write")) {
            Files.writeString(page, wanted);
        }
        assertThat(Files.readString(page)).contains(Key.table()).isEqualTo(wanted);
    }
}
