package io.streamhouse.storage.lake;

import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.LocalFileStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Local files whose every change is a step that can fail. A file whose closing fails is left half written. Locations
 * under {@link #REMOTE} stand for an object store.
 */
public final class FaultyFileStore implements FileStore {
    /** Put before an absolute path, makes a location that is not a local one. */
    public static final String REMOTE = "s3://bucket";

    private final FileStore local = new LocalFileStore();
    private final Faults faults;
    private final List<String> opened = Collections.synchronizedList(new ArrayList<>());
    private volatile Consumer<String> beforeCreate = location -> {};

    public FaultyFileStore(Faults faults) {
        this.faults = faults;
    }

    public static String path(String location) {
        return location.startsWith(REMOTE) ? location.substring(REMOTE.length()) : location;
    }

    /** Runs on the writer's thread before each file is started; it may block or throw. */
    public void beforeCreate(Consumer<String> hook) {
        beforeCreate = hook;
    }

    /** The files opened for reading since the last call. */
    public List<String> takeOpened() {
        List<String> taken = List.copyOf(opened);
        opened.clear();
        return taken;
    }

    @Override
    public OutputStream create(String location) throws IOException {
        beforeCreate.accept(location);
        step();
        Path file = Path.of(path(location));
        Files.createDirectories(file.getParent());
        Files.write(file, new byte[0]);
        return new ByteArrayOutputStream() {
            private boolean closed;

            @Override
            public void close() throws IOException {
                if (!closed) {
                    closed = true;
                    boolean fails = faults.step();
                    Files.write(file, Arrays.copyOf(buf, fails ? count / 2 : count));
                    if (fails) {
                        throw new IOException("No space left on device");
                    }
                }
            }
        };
    }

    @Override
    public boolean createIfAbsent(String location, byte[] content) throws IOException {
        step();
        boolean created = local.createIfAbsent(path(location), content);
        step();
        return created;
    }

    @Override
    public void replace(String location, byte[] content) throws IOException {
        step();
        local.replace(path(location), content);
        step();
    }

    @Override
    public SeekableByteChannel open(String location) throws IOException {
        opened.add(location);
        return local.open(path(location));
    }

    @Override
    public Optional<Entry> find(String location) throws IOException {
        return local.find(path(location)).map(entry -> new Entry(location, entry.bytes(), entry.modified()));
    }

    @Override
    public void list(String folder, Consumer<Entry> entries) throws IOException {
        String prefix = folder.startsWith(REMOTE) ? REMOTE : "";
        local.list(
                path(folder),
                entry -> entries.accept(new Entry(prefix + entry.location(), entry.bytes(), entry.modified())));
    }

    @Override
    public void delete(String location) throws IOException {
        step();
        local.delete(path(location));
    }

    @Override
    public void deleteFolder(String folder) throws IOException {
        step();
        local.deleteFolder(path(folder));
    }

    @Override
    public void close() {}

    private void step() throws IOException {
        if (faults.step()) {
            throw new IOException("No space left on device");
        }
    }
}
