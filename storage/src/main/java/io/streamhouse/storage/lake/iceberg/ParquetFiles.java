package io.streamhouse.storage.lake.iceberg;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;

/**
 * Opens Parquet files without Hadoop. Iceberg's own builders and Parquet's codec factory load a Hadoop configuration for
 * every file, which costs more than the rest of a small commit.
 */
final class ParquetFiles {
    private static final int ZSTD_LEVEL = 1;

    /** Longer minimums and maximums are cut short, so that a huge value does not end up in the footer. */
    private static final int STATISTICS_BYTES = 512;

    private static final ZstdCodec CODEC = new ZstdCodec();

    private ParquetFiles() {}

    static ParquetFileWriter create(StoreFileIO.Output file, MessageType schema) throws IOException {
        ParquetFileWriter writer = new ParquetFileWriter(
                new Output(file),
                schema,
                ParquetFileWriter.Mode.CREATE,
                Long.MAX_VALUE,
                0,
                ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
                STATISTICS_BYTES,
                true);
        writer.start();
        return writer;
    }

    /** Holds the compressed pages of one row group. */
    static ColumnChunkPageWriteStore newRowGroup(MessageType schema) {
        return new ColumnChunkPageWriteStore(
                CODEC,
                schema,
                HeapByteBufferAllocator.getInstance(),
                ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
                true);
    }

    static ParquetFileReader open(InputFile file) throws IOException {
        return new ParquetFileReader(
                new Input(file),
                ParquetReadOptions.builder(new PlainParquetConfiguration())
                        .withCodecFactory(CODEC)
                        .withUseHadoopVectoredIo(false)
                        .usePageChecksumVerification()
                        .build());
    }

    private record Input(InputFile file) implements org.apache.parquet.io.InputFile {
        @Override
        public long getLength() {
            return file.getLength();
        }

        @Override
        public DelegatingSeekableInputStream newStream() {
            SeekableInputStream in = file.newStream();
            return new DelegatingSeekableInputStream(in) {
                @Override
                public long getPos() throws IOException {
                    return in.getPos();
                }

                @Override
                public void seek(long position) throws IOException {
                    in.seek(position);
                }
            };
        }

        @Override
        public String toString() {
            return file.location();
        }
    }

    private record Output(StoreFileIO.Output file) implements OutputFile {
        @Override
        public PositionOutputStream create(long blockSizeHint) {
            return new DelegatingPositionOutputStream(file.create()) {
                @Override
                public long getPos() {
                    return file.written();
                }
            };
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSizeHint) {
            return create(blockSizeHint);
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }

    private static final class ZstdCodec
            implements CompressionCodecFactory,
                    CompressionCodecFactory.BytesInputCompressor,
                    CompressionCodecFactory.BytesInputDecompressor {
        @Override
        public BytesInputCompressor getCompressor(CompressionCodecName name) {
            return only(name);
        }

        @Override
        public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
            return only(name);
        }

        private ZstdCodec only(CompressionCodecName name) {
            if (name != getCodecName()) {
                throw new IllegalArgumentException("a lake file is compressed with " + name);
            }
            return this;
        }

        @Override
        public CompressionCodecName getCodecName() {
            return CompressionCodecName.ZSTD;
        }

        @Override
        public BytesInput compress(BytesInput bytes) throws IOException {
            return BytesInput.from(Zstd.compress(array(bytes), ZSTD_LEVEL));
        }

        @Override
        public BytesInput decompress(BytesInput bytes, int size) throws IOException {
            return BytesInput.from(Zstd.decompress(array(bytes), size));
        }

        @Override
        public void decompress(ByteBuffer input, int compressedSize, ByteBuffer output, int size) {
            byte[] compressed = new byte[compressedSize];
            input.get(compressed);
            output.put(Zstd.decompress(compressed, size));
        }

        @SuppressWarnings("deprecation") // What replaces it avoids a copy for buffers that this codec cannot take.
        private static byte[] array(BytesInput bytes) throws IOException {
            return bytes.toByteArray();
        }

        @Override
        public void release() {}
    }
}
