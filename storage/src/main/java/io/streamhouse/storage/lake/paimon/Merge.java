package io.streamhouse.storage.lake.paimon;

import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Rewrites the live rows of some files of one partition in key order, and remembers where each row went. */
final class Merge {
    private final List<Source> sources = new ArrayList<>();
    private List<LiveFile> results = List.of();

    void run(Place place, Shape shape, List<LiveFile> files, DeletedRows deleted, RunWriter run) throws IOException {

        List<FileRows> readers = new ArrayList<>();
        try {
            PriorityQueue<Candidate> candidates = new PriorityQueue<>(Comparator.comparing(Candidate::key));
            for (LiveFile file : files) {
                Source source = new Source(file, deleted.of(file));
                sources.add(source);
                FileRows rows = FileRows.open(place, shape, file);
                readers.add(rows);
                source.offerNext(shape, rows, candidates);
            }
            int written = 0;
            for (Candidate next = candidates.poll(); next != null; next = candidates.poll()) {
                run.add(next.key, next.row);
                next.source.places.add(written++);
                next.source.offerNext(shape, next.rest, candidates);
            }
            results = run.finish();
        } finally {
            for (FileRows rows : readers) {
                rows.close();
            }
        }
    }

    /** Swaps the results for their sources, and deletes from them the rows that were deleted from those meanwhile. */
    void applyTo(NextSnapshot next) throws IOException {
        RoaringBitmap lost = new RoaringBitmap();
        for (Source source : sources) {
            LiveFile now = next.find(source.file.name());
            if (now == null) {
                lost.or(source.places);
            } else {
                RoaringBitmap.andNot(next.deletedRows(now), source.dead)
                        .forEach((int row) -> lost.add(source.places.select(row - source.dead.rank(row))));
                next.remove(now);
            }
        }
        long first = 0;
        for (LiveFile result : results) {
            long rows = result.meta().rowCount();
            next.add(result);
            next.delete(result, RoaringBitmap.addOffset(lost.selectRange(first, first + rows), -first));
            first += rows;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Only passed along.
    private record Candidate(Key key, @Nullable Object[] row, Source source, FileRows rest) {}

    private static final class Source {
        private final LiveFile file;
        private final RoaringBitmap dead;
        /** The n-th of these is where the file's n-th live row is among all the rows written. */
        private final RoaringBitmap places = new RoaringBitmap();

        private int read;

        Source(LiveFile file, RoaringBitmap dead) {
            this.file = file;
            this.dead = dead;
        }

        void offerNext(Shape shape, FileRows rows, Queue<Candidate> candidates) throws IOException {
            while (read < file.meta().rowCount()) {
                @Nullable Object[] row = rows.next();
                if (!dead.contains(read++)) {
                    candidates.add(new Candidate(Key.of(shape.schema(), row), row, this, rows));
                    return;
                }
            }
        }
    }
}
