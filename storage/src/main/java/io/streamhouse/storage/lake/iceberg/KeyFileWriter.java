package io.streamhouse.storage.lake.iceberg;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.apache.parquet.bytes.BytesUtils;

/** Writes a {@link KeyFile}. */
public final class KeyFileWriter {
    private final OutputStream out;
    private final ByteArrayOutputStream block = new ByteArrayOutputStream();
    private final ByteArrayOutputStream directory = new ByteArrayOutputStream();
    private byte[] last = new byte[0];
    private int rows;

    public KeyFileWriter(OutputStream out) {
        this.out = out;
    }

    public int rows() {
        return rows;
    }

    public void add(byte[] key) throws IOException {
        if (rows > 0 && Arrays.compareUnsigned(last, key) >= 0) {
            throw new IllegalArgumentException("the keys of a data file must ascend");
        }
        int shared = 0;
        if (rows % KeyFile.BLOCK_KEYS == 0) {
            endBlock();
            writeRest(directory, key, 0);
        } else {
            shared = Arrays.mismatch(last, key);
        }
        BytesUtils.writeUnsignedVarInt(shared, block);
        writeRest(block, key, shared);
        last = key;
        rows = Math.incrementExact(rows);
    }

    /** Ends the file, but does not close the stream. */
    public void finish() throws IOException {
        endBlock();
        writeRest(directory, last, 0);
        int directoryBytes = directory.size();
        directory.write(ByteBuffer.allocate(3 * Integer.BYTES)
                .putInt(rows)
                .putInt(directoryBytes)
                .putInt(KeyFile.VERSION)
                .array());
        writeChecked(directory);
        out.write(ByteBuffer.allocate(Integer.BYTES).putInt(KeyFile.MAGIC).array());
    }

    private void endBlock() throws IOException {
        if (block.size() > 0) {
            BytesUtils.writeUnsignedVarInt(block.size() + Integer.BYTES, directory);
            writeChecked(block);
            block.reset();
        }
    }

    private void writeChecked(ByteArrayOutputStream content) throws IOException {
        byte[] bytes = content.toByteArray();
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        out.write(bytes);
        out.write(ByteBuffer.allocate(Integer.BYTES)
                .putInt((int) checksum.getValue())
                .array());
    }

    private static void writeRest(ByteArrayOutputStream to, byte[] key, int from) throws IOException {
        BytesUtils.writeUnsignedVarInt(key.length - from, to);
        to.write(key, from, key.length - from);
    }
}
