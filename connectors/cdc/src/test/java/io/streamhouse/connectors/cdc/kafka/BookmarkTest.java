package io.streamhouse.connectors.cdc.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.Json;
import io.streamhouse.connectors.cdc.kafka.broker.Place;
import java.util.Map;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class BookmarkTest {
    private static final String STORED = """
            {"version":1,"topicId":"abc","places":{"0":{"offset":7,"leaderEpoch":2}},"origin":{"0":5},"partial":true,"gaps":1,\
            "deadLetters":3,"truncates":{"newestNanos":{"0":9},"truncatePartition":0,"truncateNanos":8}}""";

    @Test
    void theStoredFormatIsReadAndWrittenAndANewerOneRefused() {
        assertThat(Bookmark.parse(STORED).places()).isEqualTo(Map.of(0, new Place(7, 2)));
        assertThat(Json.write(Bookmark.parse(STORED))).isEqualTo(STORED);
        assertThatThrownBy(() -> Bookmark.parse("{\"version\":2,\"places\":[]}"))
                .hasMessageContaining("newer");
    }

    @Test
    void aReadingFromTheStartSaysIfTheTopicHasLessThanTheSourceWouldHaveRead() {
        assertThat(Bookmark.atStart("t", Map.of(0, 5L), Map.of(0, 3L, 1, 0L)))
                .extracting(Bookmark::places, Bookmark::partial)
                .containsExactly(Map.of(0, Place.at(5), 1, Place.at(0)), false);
        assertThat(Bookmark.atStart("t", Map.of(0, 5L), Map.of(0, 6L)).partial())
                .isTrue();
    }

    @Test
    void readingGoesOnAfterAGapAtTheFirstMessageThatHasNotBeenRead() {
        Map<TopicPartition, Long> at = Map.of(new TopicPartition("t", 0), 10L);
        OffsetOutOfRangeException outside = new OffsetOutOfRangeException(at);
        OffsetOutOfRangeException parted =
                new LogTruncationException(at, Map.of(new TopicPartition("t", 0), new OffsetAndMetadata(4)));
        assertThat(Gap.of(outside, Map.of(0, 15L), Map.of(0, 20L)).get(0).resume())
                .isEqualTo(15);
        assertThat(Gap.of(outside, Map.of(0, 0L), Map.of(0, 6L)).get(0).resume())
                .isEqualTo(6);
        assertThat(Gap.of(parted, Map.of(0, 0L), Map.of(0, 20L)).get(0).resume())
                .isEqualTo(4);
    }
}
