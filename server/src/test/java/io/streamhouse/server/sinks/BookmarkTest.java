package io.streamhouse.server.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.Json;
import org.junit.jupiter.api.Test;

class BookmarkTest {
    private static final String STORED = """
            {"format":1,"position":{"version":1,"phase":"CHANGES","tableId":2,"micros":9,"key":null,"generation":3,"offset":4},"changes":7}""";

    @Test
    void readsAndWritesTheFirstFormat() {
        SinkJob.Bookmark bookmark = SinkJob.Bookmark.parse(STORED);

        assertThat(bookmark.position().offset()).isEqualTo(4);
        assertThat(Json.write(new SinkJob.Bookmark(bookmark.position(), 7))).isEqualTo(STORED);
    }

    @Test
    void refusesANewerOne() {
        assertThatThrownBy(() -> SinkJob.Bookmark.parse("{\"format\": 2, \"position\": []}"))
                .hasMessageContaining("has format 2");
    }
}
