package io.streamhouse.storage.lake.paimon;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TableCut;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.manifest.ManifestFileMeta;

/**
 * What one snapshot consists of. Never changed once made.
 *
 * @param manifests those of its base list, then those of its delta list
 * @param vectors the one deletion vector file of each partition that has deleted rows
 */
record Contents(
        Snapshot snapshot,
        Shape shape,
        List<ManifestFileMeta> manifests,
        List<LiveFile> files,
        Map<BinaryRow, IndexFileMeta> vectors) {
    long id() {
        return snapshot.id();
    }

    TableCut cut() {
        return SnapshotProperties.cut(snapshot);
    }

    LakeSnapshot describe() {
        long bytes = files.stream().mapToLong(file -> file.meta().fileSize()).sum()
                + vectors.values().stream().mapToLong(IndexFileMeta::fileSize).sum();
        long rows = files.stream().mapToLong(LiveFile::liveRows).sum();
        return new LakeSnapshot(id(), cut(), shape.schema(), rows, bytes, files.size(), vectors.size());
    }

    /** Every file that the snapshot needs, but for its own. */
    Set<String> locations(Place place) {
        Set<String> locations = new HashSet<>();
        locations.add(place.schemaFile(shape.id()));
        Stream.of(snapshot.baseManifestList(), snapshot.deltaManifestList(), snapshot.indexManifest())
                .filter(Objects::nonNull)
                .forEach(name -> locations.add(place.manifestFile(name)));
        manifests.forEach(manifest -> locations.add(place.manifestFile(manifest.fileName())));
        vectors.values().forEach(file -> locations.add(place.vectorFile(file.fileName())));
        for (LiveFile file : files) {
            locations.add(file.location());
            locations.add(place.schemaFile(file.meta().schemaId()));
            place.finder().keyFileOf(file).ifPresent(locations::add);
        }
        return locations;
    }
}
