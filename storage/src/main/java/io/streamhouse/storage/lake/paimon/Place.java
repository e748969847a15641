package io.streamhouse.storage.lake.paimon;

import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;

/** One table's folders, and what it shares with the lake's other tables. */
record Place(
        Warehouse warehouse,
        LakeTarget target,
        String folder,
        String coldFolder,
        PaimonLimits limits,
        MetadataReader metadata,
        RowFinder finder) {
    static final String COLD_TAG = "cold";

    FileStore files() {
        return warehouse.files();
    }

    String snapshotFile(long id) {
        return folder + "/snapshot/snapshot-" + id;
    }

    /** Where a snapshot goes that is still needed when later ones have expired. */
    String keptFile(long id) {
        return tagFile("kept-" + id);
    }

    String tagFile(String name) {
        return folder + "/tag/tag-" + name;
    }

    String schemaFile(long id) {
        return folder + "/schema/schema-" + id;
    }

    /** Also of a manifest list or an index manifest. */
    String manifestFile(String name) {
        return folder + "/manifest/" + name;
    }

    String vectorFile(String name) {
        return folder + "/index/" + name;
    }

    /** The shape that a committed file was written with. */
    Shape shapeOf(LiveFile file) throws IOException {
        return metadata.shape(this, file.meta().schemaId());
    }

    /** True of every file if the table has no cold location. */
    boolean isCold(LiveFile file) {
        return file.location().startsWith(coldFolder + "/");
    }
}
