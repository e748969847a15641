package io.streamhouse.connectors.cdc.mysql.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.egress.Egress;
import java.util.List;
import org.junit.jupiter.api.Test;

class MySqlUrlTest {
    @Test
    void showsNeitherPasswordNorParameters() {
        MySqlUrl url = MySqlUrl.parse("mysql://ann:p@ss/w%3F@[::1]/my%20shop?ssl-mode=required", Egress.OPEN);
        assertThat(List.of(url.password(), url.host(), url.database())).containsExactly("p@ss/w?", "::1", "my shop");
        assertThat(url).hasToString("mysql://ann@[::1]:3306/my shop");
    }

    @Test
    void refusesWhatItCannotUseWithoutRepeatingIt() {
        assertThat(List.of(
                        "mysql://ann:secret@host",
                        "postgresql://ann:secret@host/db",
                        "mysql://ann:secret@host/db?allowLocalInfile=true",
                        "mysql://ann@host/db?ssl-mode=secret"))
                .allSatisfy(url -> assertThatThrownBy(() -> MySqlUrl.parse(url, Egress.OPEN))
                        .isInstanceOf(StreamhouseException.class)
                        .hasMessageNotContaining("secret"));
    }
}
