package io.streamhouse.connectors.cdc.postgres.log;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** One table's messages, held on disk while it is being copied. The file has no name, so a crash leaves nothing. */
public final class Spool implements AutoCloseable {
    private final FileChannel file;
    private final DataOutputStream out;
    private long messages;

    public Spool(Path directory) throws IOException {
        Path path = Files.createTempFile(Files.createDirectories(directory), "changes", ".spool");
        file = FileChannel.open(
                path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
    }

    public void append(byte[] message) throws IOException {
        out.writeInt(message.length);
        out.write(message);
        messages++;
    }

    /** Gives every message, in order. Nothing may be appended afterwards. */
    public void replay(Consumer<Message> consumer) throws IOException {
        out.flush();
        DataInputStream in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
        for (long left = messages; left > 0; left--) {
            byte[] message = new byte[in.readInt()];
            in.readFully(message);
            consumer.accept(PgOutput.decode(message));
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
