package io.streamhouse.connectors.cdc.kafka;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.kafka.broker.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a cut says of a topic, as it is stored.
 *
 * @param origin where a reading from the start begins, for a source that started at the end
 * @param partial whether the topic had already deleted messages when it was read from the start
 */
record Bookmark(
        int version,
        String topicId,
        Map<Integer, Place> places,
        Map<Integer, Long> origin,
        boolean partial,
        long gaps,
        long deadLetters,
        TruncateOrder.State truncates) {
    static final int VERSION = 1;

    private record Header(int version) {}

    static Bookmark parse(String text) {
        if (Json.read(text, Header.class).version() > VERSION) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "The source's offsets were stored by a newer Streamhouse",
                    "Run that version.");
        }
        return Json.read(text, Bookmark.class);
    }

    /** Where a reading from the start begins, given the first offsets that the partitions have. */
    static Bookmark atStart(String topicId, Map<Integer, Long> origin, Map<Integer, Long> starts) {
        Map<Integer, Place> places = new HashMap<>();
        starts.forEach((partition, start) ->
                places.put(partition, Place.at(Math.max(start, origin.getOrDefault(partition, 0L)))));
        boolean partial = starts.entrySet().stream()
                .anyMatch(start -> start.getValue() > origin.getOrDefault(start.getKey(), 0L));
        return new Bookmark(VERSION, topicId, places, origin, partial, 0, 0, TruncateOrder.State.NONE);
    }

    Bookmark at(Map<Integer, Place> next, long letters, TruncateOrder.State order) {
        return new Bookmark(VERSION, topicId, next, origin, partial, gaps, letters, order);
    }

    /** After a gap, which may be the one to another topic of the same name. */
    Bookmark afterGap(String id) {
        return new Bookmark(
                VERSION, id, places, id.equals(topicId) ? origin : Map.of(), partial, gaps + 1, deadLetters, truncates);
    }

    List<String> notices(String source) {
        List<String> notices = new ArrayList<>();
        if (partial) {
            notices.add("The topic had already deleted its oldest messages when it was read from the start.");
        }
        if (gaps > 0) {
            notices.add("Messages were lost in Kafka, and reading went on without them.");
        }
        if (deadLetters > 0) {
            notices.add(source + "." + DeadLetters.TABLE + " has " + deadLetters + (deadLetters == 1 ? " row" : " rows")
                    + " about what could not be applied.");
        }
        return notices;
    }
}
