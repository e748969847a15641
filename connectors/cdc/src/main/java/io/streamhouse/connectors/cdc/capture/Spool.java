package io.streamhouse.connectors.cdc.capture;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Messages held on disk. The file comes with the first one and has no name, so a crash leaves nothing. */
public final class Spool implements AutoCloseable {
    private record Open(FileChannel file, DataOutputStream out) {}

    private final Path directory;
    private @Nullable Open open;
    private long messages;

    public Spool(Path directory) {
        this.directory = directory;
    }

    public void append(byte[] message) {
        try {
            if (open == null) {
                Path path = Files.createTempFile(Files.createDirectories(directory), "changes", ".spool");
                FileChannel file = FileChannel.open(
                        path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
                open = new Open(file, new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file))));
            }
            open.out().writeInt(message.length);
            open.out().write(message);
            messages++;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Gives every message, in order. Nothing may be appended afterwards. */
    public void replay(Consumer<byte[]> consumer) {
        if (open == null) {
            return;
        }
        try {
            open.out().flush();
            DataInputStream in = new DataInputStream(
                    new BufferedInputStream(Channels.newInputStream(open.file().position(0))));
            for (long left = messages; left > 0; left--) {
                byte[] message = new byte[in.readInt()];
                in.readFully(message);
                consumer.accept(message);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            if (open != null) {
                open.file().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
