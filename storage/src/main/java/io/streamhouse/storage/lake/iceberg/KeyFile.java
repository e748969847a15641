package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The keys of one data file, in the order of its rows, so that a key's rank is its row number; specified in docs/lake.md.
 * This object is the directory of the file's blocks. A search reads only the blocks that its keys fall in.
 */
public final class KeyFile {
    static final int MAGIC = 0x53484B46;
    static final int VERSION = 1;
    static final int BLOCK_KEYS = 128;
    private static final int FOOTER_BYTES = 5 * Integer.BYTES;

    /** The bytes of a key file. */
    public interface Source {
        /** A heap buffer of just those bytes, good until the next call. */
        ByteBuffer read(long position, int length) throws IOException;
    }

    /** Told of each key that is in the file. */
    public interface Matches {
        void found(int keyIndex, int row);
    }

    /** The file is not as it was written. */
    public static final class CorruptException extends IOException {
        private static final long serialVersionUID = 1L;

        CorruptException(String message) {
            super(message);
        }
    }

    /** Each block's first key, and then the file's last, lie at {@code keyStarts} to {@code keyEnds} in here. */
    private final byte[] directory;

    private final int[] keyStarts;
    private final int[] keyEnds;
    private final long[] blockStarts;

    private KeyFile(byte[] directory, int blocks) {
        this.directory = directory;
        keyStarts = new int[blocks + 1];
        keyEnds = new int[blocks + 1];
        blockStarts = new long[blocks + 1];
        ByteBuffer in = ByteBuffer.wrap(directory);
        for (int block = 0; block <= blocks; block++) {
            int length = varint(in);
            keyStarts[block] = in.position();
            keyEnds[block] = in.position() + length;
            in.position(keyEnds[block]);
            if (block < blocks) {
                blockStarts[block + 1] = blockStarts[block] + varint(in);
            }
        }
    }

    public static KeyFile read(Source source, long fileBytes, long rows) throws IOException {
        if (fileBytes < FOOTER_BYTES) {
            throw new CorruptException("it has no footer");
        }
        ByteBuffer footer = source.read(fileBytes - FOOTER_BYTES, FOOTER_BYTES);
        int storedRows = footer.getInt();
        int directoryBytes = footer.getInt();
        int version = footer.getInt();
        footer.getInt();
        if (footer.getInt() != MAGIC || directoryBytes < 0 || directoryBytes > fileBytes - FOOTER_BYTES) {
            throw new CorruptException("its footer is damaged");
        }
        ByteBuffer checked = verify(
                source.read(fileBytes - FOOTER_BYTES - directoryBytes, directoryBytes + FOOTER_BYTES - Integer.BYTES));
        if (version > VERSION) {
            throw SnapshotSummaries.tooNew("A key file", version);
        }
        if (storedRows != rows) {
            throw new CorruptException("it belongs to another data file");
        }
        byte[] directory = new byte[directoryBytes];
        checked.get(directory);
        return new KeyFile(directory, (storedRows + BLOCK_KEYS - 1) / BLOCK_KEYS);
    }

    public int heapBytes() {
        return directory.length + blockStarts.length * (2 * Integer.BYTES + Long.BYTES);
    }

    /** Looks for those of the keys, which ascend, whose index is set in {@code wanted}. */
    public void search(Source source, List<Key> keys, BitSet wanted, Matches matches) throws IOException {
        int blocks = blockStarts.length - 1;
        int first = Collections.binarySearch(keys, Key.wrap(Arrays.copyOfRange(directory, keyStarts[0], keyEnds[0])));
        int block = -1;
        BlockCursor cursor = null;
        for (int index = wanted.nextSetBit(first < 0 ? -first - 1 : first);
                index >= 0;
                index = wanted.nextSetBit(index + 1)) {
            byte[] key = keys.get(index).bytes();
            if (compareBound(blocks, key) < 0) {
                return;
            }
            if (cursor == null || (block + 1 < blocks && compareBound(block + 1, key) <= 0)) {
                block = lastBlockNotAfter(key, block + 1, blocks - 1);
                cursor = new BlockCursor(
                        verify(source.read(blockStarts[block], (int) (blockStarts[block + 1] - blockStarts[block]))));
            }
            if (cursor.seek(key)) {
                matches.found(index, block * BLOCK_KEYS + cursor.rank);
            }
        }
    }

    private int lastBlockNotAfter(byte[] key, int lowest, int highest) {
        int low = lowest;
        int high = highest;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (compareBound(middle, key) <= 0) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    private int compareBound(int bound, byte[] key) {
        return Arrays.compareUnsigned(directory, keyStarts[bound], keyEnds[bound], key, 0, key.length);
    }

    /** The bytes without the checksum that ends them. */
    private static ByteBuffer verify(ByteBuffer bytes) throws CorruptException {
        ByteBuffer content = bytes.slice(bytes.position(), bytes.remaining() - Integer.BYTES);
        CRC32C checksum = new CRC32C();
        checksum.update(content.duplicate());
        if ((int) checksum.getValue() != bytes.getInt(bytes.limit() - Integer.BYTES)) {
            throw new CorruptException("a checksum is wrong");
        }
        return content;
    }

    private static int varint(ByteBuffer in) {
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    private static final class BlockCursor {
        private final ByteBuffer in;
        private byte[] current = new byte[32];
        private int length;
        private int rank = -1;

        BlockCursor(ByteBuffer in) {
            this.in = in;
            advance();
        }

        /** Moves to the first key that is not less, and says whether it is equal. */
        boolean seek(byte[] key) {
            while (true) {
                int order = Arrays.compareUnsigned(current, 0, length, key, 0, key.length);
                if (order >= 0 || !in.hasRemaining()) {
                    return order == 0;
                }
                advance();
            }
        }

        private void advance() {
            int shared = varint(in);
            length = shared + varint(in);
            if (length > current.length) {
                current = Arrays.copyOf(current, 2 * length);
            }
            in.get(current, shared, length - shared);
            rank++;
        }
    }
}
