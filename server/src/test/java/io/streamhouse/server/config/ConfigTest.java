package io.streamhouse.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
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
        "cache.size = big, not a size"
    })
    void aBadLineIsNamed(String line, String text) {
        assertThatThrownBy(() -> load(line, Map.of()))
                .satisfies(failure -> assertThat(StreamhouseException.describe(failure))
                        .contains(text)
                        .doesNotContain("s3cret"));
    }

    @Test
    void everyKeyIsInTheManual() throws IOException {
        assertThat(Files.readString(Path.of("../docs/configuration.md")))
                .contains(Config.KEYS.stream().map(key -> "`" + key + "`").toList());
    }
}
