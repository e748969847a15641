package io.streamhouse.storage.file;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.Optional;
import java.util.function.Consumer;

/** Local disk for paths, S3 for {@code s3://} addresses. While there are none of those, S3 costs nothing. */
public final class RoutingFileStore implements FileStore {
    private final FileStore local = new LocalFileStore();
    private final FileStore s3;

    public RoutingFileStore(S3Settings settings) {
        this.s3 = new S3FileStore(settings);
    }

    private FileStore storeOf(String location) {
        return location.startsWith(S3Object.SCHEME) ? s3 : local;
    }

    @Override
    public OutputStream create(String location) throws IOException {
        return storeOf(location).create(location);
    }

    @Override
    public boolean createIfAbsent(String location, byte[] content) throws IOException {
        return storeOf(location).createIfAbsent(location, content);
    }

    @Override
    public void replace(String location, byte[] content) throws IOException {
        storeOf(location).replace(location, content);
    }

    @Override
    public SeekableByteChannel open(String location) throws IOException {
        return storeOf(location).open(location);
    }

    @Override
    public Optional<Entry> find(String location) throws IOException {
        return storeOf(location).find(location);
    }

    @Override
    public void list(String folder, Consumer<Entry> entries) throws IOException {
        storeOf(folder).list(folder, entries);
    }

    @Override
    public void delete(String location) throws IOException {
        storeOf(location).delete(location);
    }

    @Override
    public void deleteFolder(String folder) throws IOException {
        storeOf(folder).deleteFolder(folder);
    }

    @Override
    public void close() throws IOException {
        try (local) {
            s3.close();
        }
    }
}
