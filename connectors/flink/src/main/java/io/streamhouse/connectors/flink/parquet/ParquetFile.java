package io.streamhouse.connectors.flink.parquet;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/** An open file and its footer. Parquet's own reader cannot be loaded without Hadoop. */
final class ParquetFile implements Closeable {
    private static final int TRAILER_BYTES = 8;
    private static final int MAGIC = 0x31524150;

    private final FSDataInputStream in;
    private final long bytes;

    ParquetFile(String location, long bytes) throws IOException {
        // Without a scheme, the path would be on the cluster's default file system.
        Path path = location.startsWith("/") ? Path.fromLocalFile(new java.io.File(location)) : new Path(location);
        this.in = path.getFileSystem().open(path);
        this.bytes = bytes;
    }

    FileMetaData footer() throws IOException {
        ByteBuffer trailer =
                ByteBuffer.wrap(read(bytes - TRAILER_BYTES, TRAILER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        int length = trailer.getInt();
        if (trailer.getInt() != MAGIC) {
            throw new IOException("it does not end as a Parquet file does");
        }
        return Util.readFileMetaData(new ByteArrayInputStream(read(bytes - TRAILER_BYTES - length, length)));
    }

    /** One column of one row group, which the lakes keep to a few megabytes. */
    byte[] chunk(ColumnMetaData column) throws IOException {
        return read(start(column), column.getTotal_compressed_size());
    }

    static long start(ColumnMetaData column) {
        long dictionary = column.getDictionary_page_offset();
        return dictionary > 0 ? Math.min(dictionary, column.getData_page_offset()) : column.getData_page_offset();
    }

    private byte[] read(long from, long length) throws IOException {
        if (from < 0 || length < 0 || from + length > bytes) {
            throw new IOException("its footer points outside it");
        }
        in.seek(from);
        byte[] read = new byte[Math.toIntExact(length)];
        if (in.readNBytes(read, 0, read.length) < read.length) {
            throw new EOFException("it is shorter than the lake says");
        }
        return read;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
