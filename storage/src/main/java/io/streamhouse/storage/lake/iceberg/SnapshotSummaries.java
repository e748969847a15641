package io.streamhouse.storage.lake.iceberg;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.table.TableSchema;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;

/** What Streamhouse keeps in an Iceberg table's properties and snapshot summaries; specified in docs/lake.md. */
final class SnapshotSummaries {
    static final String COLD_TAG = "cold";
    static final String VERSION_PROPERTY = "streamhouse.version";
    static final int VERSION = 1;
    static final String SCHEMA_PROPERTY_PREFIX = "streamhouse.schema.";

    private static final String SEQUENCE = "streamhouse.cut.sequence";
    private static final String POSITION = "streamhouse.cut.position";
    private static final String TIME = "streamhouse.cut.time-micros";
    private static final String GENERATION = "streamhouse.cut.generation";
    private static final String OFFSET = "streamhouse.cut.offset";

    private static final String REVISION = "streamhouse.cut.revision";

    private SnapshotSummaries() {}

    static TableMetadata checkVersion(TableMetadata metadata) {
        int version = metadata.propertyAsInt(VERSION_PROPERTY, VERSION);
        if (version > VERSION) {
            throw tooNew("The lake table in " + metadata.location(), version);
        }
        return metadata;
    }

    static StreamhouseException tooNew(String what, int version) {
        return new StreamhouseException(
                ErrorCode.FORMAT_TOO_NEW,
                what + " has format version " + version + ", which is newer than this release reads",
                "Run the release of Streamhouse that wrote it, or a later one.");
    }

    static Map<String, String> of(TableCut cut) {
        Map<String, String> summary = new TreeMap<>(Map.of(
                SEQUENCE, Long.toString(cut.sequence()),
                POSITION, Long.toString(cut.position()),
                TIME, Long.toString(cut.timeMicros()),
                GENERATION, Long.toString(cut.generation()),
                OFFSET, Long.toString(cut.offset())));
        if (cut.revision() > 0) {
            summary.put(REVISION, Integer.toString(cut.revision()));
        }
        return summary;
    }

    static TableCut cut(Snapshot snapshot) {
        return new TableCut(
                number(snapshot, SEQUENCE),
                number(snapshot, POSITION),
                number(snapshot, TIME),
                number(snapshot, GENERATION),
                number(snapshot, OFFSET),
                Integer.parseInt(snapshot.summary().getOrDefault(REVISION, "0")));
    }

    /** The id of the first snapshot that had this one's schema, which names the property that holds it. */
    static long schemaSince(TableMetadata metadata, Snapshot snapshot) {
        return metadata.properties().keySet().stream()
                .filter(name -> name.startsWith(SCHEMA_PROPERTY_PREFIX))
                .mapToLong(name -> Long.parseLong(name.substring(SCHEMA_PROPERTY_PREFIX.length())))
                .filter(id -> id <= snapshot.snapshotId())
                .max()
                .orElse(0);
    }

    static TableSchema schema(TableMetadata metadata, Snapshot snapshot) {
        String json = metadata.properties().get(SCHEMA_PROPERTY_PREFIX + schemaSince(metadata, snapshot));
        return Json.read(requireNonNull(json, "a lake snapshot's schema is missing"), TableSchema.class);
    }

    static LakeSnapshot describe(Snapshot snapshot, TableSchema schema) {
        return new LakeSnapshot(
                snapshot.snapshotId(),
                cut(snapshot),
                schema,
                number(snapshot, SnapshotSummary.TOTAL_RECORDS_PROP)
                        - number(snapshot, SnapshotSummary.TOTAL_POS_DELETES_PROP),
                number(snapshot, SnapshotSummary.TOTAL_FILE_SIZE_PROP),
                (int) number(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP),
                (int) number(snapshot, SnapshotSummary.TOTAL_DELETE_FILES_PROP));
    }

    private static long number(Snapshot snapshot, String name) {
        return Long.parseLong(requireNonNull(snapshot.summary().get(name), name));
    }
}
