package io.streamhouse.storage.lake.paimon;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.paimon.data.BinaryRow;
import org.roaringbitmap.RoaringBitmap;

/** One snapshot's deletion vectors, each partition's read when first asked for. For one thread at a time. */
final class DeletedRows {
    private static final RoaringBitmap NONE = new RoaringBitmap();

    private final Place place;
    private final Contents contents;
    private final Map<BinaryRow, Map<String, RoaringBitmap>> read = new HashMap<>();

    DeletedRows(Place place, Contents contents) {
        this.place = place;
        this.contents = contents;
    }

    /** Shared, so not to be changed. */
    RoaringBitmap of(LiveFile file) throws IOException {
        if (file.deletedRows() == 0) {
            return NONE;
        }
        Map<String, RoaringBitmap> vectors = read.get(file.partition());
        if (vectors == null) {
            vectors = place.metadata().vectors(place, contents.vectors().get(file.partition()));
            read.put(file.partition(), vectors);
        }
        return requireNonNull(vectors.get(file.name()));
    }
}
