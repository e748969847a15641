package io.streamhouse.server.reflexes;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.storage.file.FileStore;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A reflex's commits on storage that a cluster shares, from which any task manager makes its state again. Commit n is the file {@code
 * commits/n}, which only one writer can create, so two copies of a job never both go on. It holds that commit's edits, or names a
 * file of {@code bases/} with the whole state, after which older files go. For one thread.
 */
final class ReflexJournal {
    /** A whole state. */
    interface State {
        void writeTo(DataOutputStream out) throws IOException;
    }

    private static final int FORMAT = 1;
    private static final int MOST_EDIT_BYTES = 8 << 20;
    private static final int MOST_COMMITS = 2_000;

    /** To fetch one more file takes about as long as to read this many more bytes. */
    private static final int FILE_BYTES = 256 << 10;

    private static final Pattern NUMBERED = Pattern.compile(".*/(\\d{1,18})(-[\\p{XDigit}-]+)?");

    private final FileStore files;
    private final String commits;
    private final String bases;
    private final int fewestCommits;
    private final ByteArrayOutputStream edits = new ByteArrayOutputStream();
    private long last;
    private long baseNumber;
    private long baseBytes;
    private long bytesSinceBase;

    /** A new base is written after {@code fewestCommits} at the earliest. */
    ReflexJournal(FileStore files, String folder, int fewestCommits) {
        this.files = files;
        this.fewestCommits = fewestCommits;
        commits = folder + "/commits";
        bases = folder + "/bases";
    }

    /** Gives the edits that make the last commit's state. That state counts only once a commit of this writer has followed it. */
    void replay(BiConsumer<Edit, @Nullable Object[]> receiver) throws IOException {
        for (FileStore.Entry base : numbered(bases).stream()
                .sorted(Comparator.comparingLong(ReflexJournal::number).reversed())
                .toList()) {
            // A writer that lost, or died, leaves a base that no commit names.
            DataInputStream commit = commit(number(base));
            if (commit != null && base.location().equals(bases + "/" + commit.readUTF())) {
                try (DataInputStream in = new DataInputStream(
                        new BufferedInputStream(Channels.newInputStream(files.open(base.location()))))) {
                    Edit.readAll(in, receiver);
                }
                baseNumber = number(base);
                baseBytes = base.bytes();
                break;
            }
        }
        last = baseNumber;
        for (DataInputStream next = commit(last + 1); next != null; next = commit(last + 1)) {
            if (!next.readUTF().isEmpty()) {
                throw fenced();
            }
            bytesSinceBase += next.available() + FILE_BYTES;
            Edit.readAll(next, receiver);
            last++;
        }
    }

    /** What follows its format, or null if there is no such commit. */
    private @Nullable DataInputStream commit(long number) throws IOException {
        try (InputStream file = Channels.newInputStream(files.open(commits + "/" + number))) {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(file.readAllBytes()));
            int format = in.readUnsignedByte();
            if (format > FORMAT) {
                throw new StreamhouseException(
                        ErrorCode.FORMAT_TOO_NEW,
                        "The reflex's journal is in format " + format + ", and this build reads up to " + FORMAT,
                        "Run the newer Streamhouse that wrote it.");
            }
            return in;
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    /** Past a limit the edits are let go, and the commit writes a base. */
    void note(Edit edit, @Nullable Object[] values) throws IOException {
        if (edits.size() <= MOST_EDIT_BYTES) {
            edit.write(new DataOutputStream(edits), values);
        }
    }

    /** Stores what has been noted. After a failure, this journal and the state are of no further use. */
    void commit(State state) throws IOException {
        long number = last + 1;
        long count = number - baseNumber;
        boolean whole = baseNumber == 0
                || edits.size() > MOST_EDIT_BYTES
                || count > MOST_COMMITS
                || (count > fewestCommits && bytesSinceBase > baseBytes);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write(FORMAT);
        if (whole) {
            out.writeUTF(writeBase(number, state));
        } else {
            out.writeUTF("");
            edits.writeTo(out);
            Edit.writeEnd(out);
        }
        if (!files.createIfAbsent(commits + "/" + number, bytes.toByteArray())) {
            throw fenced();
        }
        // The name is also free if another writer has gone so far that it removed its own commit of that number.
        List<FileStore.Entry> stored = numbered(bases);
        if (stored.stream().anyMatch(base -> number(base) > number)) {
            throw fenced();
        }
        edits.reset();
        last = number;
        bytesSinceBase = whole ? 0 : bytesSinceBase + bytes.size() + FILE_BYTES;
        if (whole) {
            baseNumber = number;
            removeOlder(stored);
            removeOlder(numbered(commits));
        }
    }

    private String writeBase(long number, State state) throws IOException {
        String name = number + "-" + UUID.randomUUID();
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(files.create(bases + "/" + name)));
        try (out) {
            state.writeTo(out);
            Edit.writeEnd(out);
        }
        baseBytes = out.size();
        return name;
    }

    private void removeOlder(List<FileStore.Entry> stored) throws IOException {
        for (FileStore.Entry file : stored) {
            if (number(file) < baseNumber) {
                files.delete(file.location());
            }
        }
    }

    private List<FileStore.Entry> numbered(String folder) throws IOException {
        List<FileStore.Entry> found = new ArrayList<>();
        files.list(folder, found::add);
        found.removeIf(file -> number(file) < 0);
        return found;
    }

    private static long number(FileStore.Entry file) {
        Matcher name = NUMBERED.matcher(file.location());
        return name.matches() ? Long.parseLong(name.group(1)) : -1;
    }

    private static StreamhouseException fenced() {
        return new StreamhouseException(
                ErrorCode.WRITER_FENCED,
                "Another copy of the reflex's job has gone further",
                "Nothing is lost or repeated. The job starts again from that copy's state.");
    }
}
