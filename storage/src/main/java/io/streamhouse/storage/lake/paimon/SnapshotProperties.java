package io.streamhouse.storage.lake.paimon;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.TableCut;
import java.util.Map;
import java.util.TreeMap;
import org.apache.paimon.Snapshot;

/** What Streamhouse keeps in a Paimon snapshot; specified in docs/paimon.md. */
final class SnapshotProperties {
    static final int VERSION = 1;

    private static final String VERSION_PROPERTY = "streamhouse.version";
    private static final String CUT_PROPERTY = "streamhouse.cut";

    private SnapshotProperties() {}

    static Map<String, String> of(TableCut cut) {
        return new TreeMap<>(Map.of(VERSION_PROPERTY, Integer.toString(VERSION), CUT_PROPERTY, Json.write(cut)));
    }

    static Snapshot parse(String json) {
        Snapshot snapshot = Snapshot.fromJson(json);
        checkVersion(Integer.parseInt(property(snapshot, VERSION_PROPERTY)));
        return snapshot;
    }

    static TableCut cut(Snapshot snapshot) {
        return Json.read(property(snapshot, CUT_PROPERTY), TableCut.class);
    }

    static void checkVersion(int version) {
        if (version > VERSION) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "A Paimon table has Streamhouse format " + version + ", and this release reads up to " + VERSION,
                    "Upgrade Streamhouse to the release that wrote the table.");
        }
    }

    static StreamhouseException foreign(String what) {
        return new StreamhouseException(
                ErrorCode.TABLE_REFUSED,
                what + " was written by another program",
                "Let other engines only read the lake, and move that snapshot's file away.");
    }

    private static String property(Snapshot snapshot, String name) {
        String value =
                snapshot.properties() == null ? null : snapshot.properties().get(name);
        if (value == null) {
            throw foreign("Paimon snapshot " + snapshot.id());
        }
        return value;
    }
}
