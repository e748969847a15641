package io.streamhouse.connectors.cdc.postgres.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.SecretReferences;
import io.streamhouse.connectors.cdc.egress.Egress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresUrlTest {
    @ParameterizedTest
    @CsvSource({
        "postgresql://app:s3cret@db:6432/shop, s3cret, postgresql://app@db:6432/shop",
        "' postgres://app:p@ss/w#r:d?@db/shop ', p@ss/w#r:d?, postgresql://app@db:5432/shop",
        "postgresql://app:a%40b+c%zz%C3%A9@[::1]/my%20shop?sslmode=require, a@b+c%zzé, postgresql://app@[::1]:5432/my shop",
        "postgresql://app@corp:s3cret@db, s3cret, postgresql://app@corp@db:5432/app@corp",
        "jdbc:postgresql://db/shop?user=app&password=s3cret, s3cret, postgresql://app@db:5432/shop",
        "jdbc:postgresql://db:6432/shop?user=app&password=s3@cret, s3@cret, postgresql://app@db:6432/shop"
    })
    void readsUrlsAsPeoplePasteThem(String text, String password, String shown) {
        PostgresUrl url = PostgresUrl.parse(text, Egress.OPEN);
        assertThat(url.parameters()).containsEntry("password", password);
        assertThat(url).hasToString(shown);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mysql://app:s3cret@db/shop",
                "postgresql://app:s3cret",
                "postgresql://app:s3cret@db:99999/shop",
                "host=db password=s3cret",
                "postgresql://app:s3cret@db/shop?socketFactory=s3cret",
                "postgresql://db/shop?password=s3cret",
                "postgresql://app:s3cret@/shop",
                "postgresql://app:x@s3cret@/shop"
            })
    void aBadUrlIsRefusedWithoutBeingRepeated(String text) {
        assertThatThrownBy(() -> PostgresUrl.parse(text, Egress.OPEN))
                .isInstanceOfSatisfying(
                        StreamhouseException.class,
                        failure -> assertThat(StreamhouseException.describe(failure))
                                .doesNotContain("s3cret"));
    }

    @Test
    void aLongFileIsRefusedAndNotCutShort(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("bundle"), "x".repeat(16_385));
        assertThatThrownBy(() -> SecretReferences.resolve("${file:" + file + "}", name -> null))
                .hasMessageContaining("over the limit of 16 KiB");
    }

    @Test
    void aPasswordFromAFileStaysText(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("password"), "\uFEFFa b%41&$1@x\r\n");
        assertThat(PostgresUrl.parse("postgresql://app:${file:" + file + "}@db/shop", Egress.OPEN)
                        .parameters())
                .containsEntry("password", "a b%41&$1@x");
        assertThat(SecretReferences.resolve("${env:URL}", Map.of("URL", "postgresql://a@b/c")::get))
                .isEqualTo("postgresql://a@b/c");
        assertThatThrownBy(() -> SecretReferences.resolve("${env:URL}", name -> null))
                .hasMessageContaining("URL");
    }
}
