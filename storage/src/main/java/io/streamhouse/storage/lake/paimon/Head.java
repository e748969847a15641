package io.streamhouse.storage.lake.paimon;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.Json;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A table's pointer in the catalog: enough for anyone to finish publishing its latest commit. Specified in
 * docs/paimon.md.
 *
 * @param snapshot the text of the current snapshot's file
 * @param schema the text of its schema's file, if that came with it
 * @param cold the id of the cold snapshot, or 0
 * @param token tells this pointer from every other
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Head(int version, String snapshot, @Nullable String schema, long cold, String token) {
    static Head of(String snapshot, @Nullable String schema, long cold) {
        return new Head(
                SnapshotProperties.VERSION,
                snapshot,
                schema,
                cold,
                UUID.randomUUID().toString());
    }

    static Head parse(String pointer) {
        SnapshotProperties.checkVersion(
                Json.read(pointer, JsonNode.class).path("version").asInt());
        return Json.read(pointer, Head.class);
    }
}
