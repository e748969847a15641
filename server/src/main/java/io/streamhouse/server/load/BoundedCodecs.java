package io.streamhouse.server.load;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Parquet allocates whatever size a page claims to unpack to, and running out of heap ends the server. */
record BoundedCodecs(CompressionCodecFactory codecs, long maxPageBytes) implements CompressionCodecFactory {
    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName name) {
        return codecs.getCompressor(name);
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
        BytesInputDecompressor codec = codecs.getDecompressor(name);
        return new BytesInputDecompressor() {
            @Override
            public BytesInput decompress(BytesInput page, int size) throws IOException {
                return codec.decompress(page, bounded(size));
            }

            @Override
            public void decompress(ByteBuffer page, int packedSize, ByteBuffer output, int size) throws IOException {
                codec.decompress(page, packedSize, output, bounded(size));
            }

            @Override
            public void release() {
                codec.release();
            }
        };
    }

    @Override
    public void release() {
        codecs.release();
    }

    private int bounded(int size) throws IOException {
        if (size > maxPageBytes) {
            throw new IOException("a page unpacks to more than " + (maxPageBytes >> 20) + " MiB");
        }
        return size;
    }
}
