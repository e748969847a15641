package io.streamhouse.storage.lake.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Json;
import io.streamhouse.storage.lake.CommitFailedException;
import io.streamhouse.storage.lake.CommitUnknownException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.Optional;
import org.apache.paimon.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * Moves a table from one snapshot to the next. A commit is decided by swapping the catalog's pointer, and then published
 * by creating Paimon's snapshot file, which the next handle does if this one could not.
 *
 * <p>Creating that file cannot decide by itself: a writer that stalled would find its id free again once the snapshot
 * that took it had expired.
 */
final class Committer {
    private final Place place;
    private @Nullable String pointer;
    private @Nullable Contents warm;
    private @Nullable Contents cold;

    Committer(Place place) throws IOException {
        this.place = place;
        pointer = readPointer();
        if (pointer == null) {
            return;
        }
        Head head = Head.parse(pointer);
        Snapshot snapshot = SnapshotProperties.parse(head.snapshot());
        Shape shape = head.schema() == null
                ? place.metadata().shape(place, snapshot.schemaId())
                : Shape.parse(head.schema(), place.target().layout().partitioning());
        warm = place.metadata().read(place, snapshot, shape);
        publish(head, warm, true);
        if (head.cold() > 0) {
            cold = place.metadata()
                    .contents(place, head.cold())
                    .orElseThrow(() -> new NoSuchFileException(place.keptFile(head.cold())));
        }
    }

    @Nullable
    Contents warm() {
        return warm;
    }

    @Nullable
    Contents cold() {
        return cold;
    }

    /** Makes a snapshot the current one, which it may be already, and perhaps the cold one. */
    void commit(Contents next, boolean makeCold, NewFiles created) throws IOException {
        boolean newSchema = warm == null || warm.shape().id() != next.shape().id();
        boolean repeated = warm != null && warm.id() == next.id();
        Contents nextCold = makeCold ? next : cold;
        Head head = Head.of(
                repeated
                        ? Head.parse(requireNonNull(pointer)).snapshot()
                        : next.snapshot().toJson(),
                newSchema ? next.shape().json() : null,
                nextCold == null ? 0 : nextCold.id());
        if (!repeated && place.files().find(place.snapshotFile(next.id())).isPresent()) {
            checkCurrent();
            throw SnapshotProperties.foreign(place.snapshotFile(next.id()));
        }
        created.release();
        String swapped = swap(head);
        try {
            publish(head, next, repeated);
            if (!swapped.equals(readPointer())) {
                // This writer stalled after its swap, and may have just put old hints over its successor's.
                new Committer(place).restoreColdTag();
            }
        } catch (IOException | RuntimeException e) {
            // The pointer stays the old one, so this handle can change nothing more.
            throw new CommitUnknownException("The commit to " + place.folder() + " is not published yet", e);
        }
        pointer = swapped;
        warm = next;
        cold = nextCold;
        place.metadata().remember(place, next);
    }

    /** Changes nothing, but no handle that is open now can commit afterwards, other than this one. */
    void fence() {
        Head head = Head.parse(requireNonNull(pointer));
        pointer = swap(Head.of(head.snapshot(), null, head.cold()));
    }

    void checkCurrent() {
        if (!Objects.equals(pointer, readPointer())) {
            throw overtaken();
        }
    }

    private String swap(Head head) {
        String next = Json.write(head);
        try {
            // The catalog refuses the repeat of a request whose first answer was lost.
            if (place.warehouse().pointers().swapPointer(place.target().id(), pointer, next)
                    || next.equals(readPointer())) {
                return next;
            }
        } catch (RuntimeException e) {
            throw new CommitUnknownException(
                    "The catalog may or may not have taken the commit to " + place.folder(), e);
        }
        throw overtaken();
    }

    private CommitFailedException overtaken() {
        return new CommitFailedException(
                "The Paimon table in " + place.folder() + " was changed or retired by another writer");
    }

    /** Can be repeated; {@code again} then spares the writes that are not needed. */
    private void publish(Head head, Contents contents, boolean again) throws IOException {
        if (head.schema() != null) {
            create(place.schemaFile(contents.shape().id()), head.schema(), again);
        }
        create(place.snapshotFile(contents.id()), head.snapshot(), again);
        if (head.cold() == contents.id()) {
            replace(head, place.tagFile(Place.COLD_TAG), head.snapshot(), again);
        }
        replace(head, place.folder() + "/snapshot/LATEST", Long.toString(contents.id()), again);
    }

    /** Opening has put the rest right. */
    private void restoreColdTag() throws IOException {
        if (cold != null) {
            Head head = Head.parse(requireNonNull(pointer));
            replace(head, place.tagFile(Place.COLD_TAG), cold.snapshot().toJson(), true);
        }
    }

    private void create(String location, String text, boolean again) throws IOException {
        if (!(again && holds(location, text))
                && !place.files().createIfAbsent(location, text.getBytes(UTF_8))
                && !holds(location, text)) {
            throw SnapshotProperties.foreign(location);
        }
    }

    private void replace(Head head, String location, String text, boolean again) throws IOException {
        // A handle that is only being opened must not undo what a writer has published since.
        if (!again || (!holds(location, text) && isLatest(head))) {
            place.files().replace(location, text.getBytes(UTF_8));
        }
    }

    private boolean isLatest(Head head) {
        String latest = readPointer();
        return latest != null && Head.parse(latest).equals(head);
    }

    private @Nullable String readPointer() {
        return place.warehouse().pointers().pointer(place.target().id());
    }

    private boolean holds(String location, String text) throws IOException {
        return place.metadata().text(location).equals(Optional.of(text));
    }
}
