package io.streamhouse.storage.lake.paimon;

import java.util.List;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.fs.Path;
import org.apache.paimon.manifest.IndexManifestFile;
import org.apache.paimon.manifest.ManifestFile;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.utils.FileStorePathFactory;

/** Paimon's readers and writers of one table's Avro files. For one thread. */
final class ManifestFormats {
    private static final FileFormat AVRO = FileFormat.fromIdentifier("avro", new Options());
    /** Most of these files are tiny, and zstd takes longer to set up than this takes to finish. */
    private static final String COMPRESSION = "deflate";

    private final StoreFileIo io;
    private final Shape shape;
    private final FileStorePathFactory paths;

    ManifestFormats(StoreFileIo io, Place place, Shape shape) {
        this.io = io;
        this.shape = shape;
        this.paths = new FileStorePathFactory(
                new Path(place.folder()),
                shape.partitionType(),
                "",
                "parquet",
                "",
                "",
                true,
                false,
                "",
                null,
                List.of(),
                false);
    }

    ManifestFile manifests() {
        SchemaManager schemas = new SchemaManager(io, paths.root());
        return new ManifestFile.Factory(
                        io, schemas, shape.partitionType(), AVRO, COMPRESSION, paths, Long.MAX_VALUE, null)
                .create();
    }

    ManifestList lists() {
        return new ManifestList.Factory(io, AVRO, COMPRESSION, paths, null).create();
    }

    IndexManifestFile indexManifests() {
        return new IndexManifestFile.Factory(io, AVRO, COMPRESSION, paths, null).create();
    }
}
