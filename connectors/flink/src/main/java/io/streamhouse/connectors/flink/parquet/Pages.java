package io.streamhouse.connectors.flink.parquet;

import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** The pages of one column chunk, as both lakes write them: version 1, compressed with Zstandard. */
final class Pages implements PageReader {
    private final byte[] chunk;
    private final ByteArrayInputStream in;
    private final long values;
    private final ZstdDecompressor zstd;
    private final @Nullable DictionaryPage dictionary;

    Pages(ColumnMetaData column, byte[] chunk, ZstdDecompressor zstd) throws IOException {
        if (column.getCodec() != CompressionCodec.ZSTD) {
            throw new IOException("it is compressed with " + column.getCodec());
        }
        this.chunk = chunk;
        this.in = new ByteArrayInputStream(chunk);
        this.values = column.getNum_values();
        this.zstd = zstd;
        PageHeader first = Util.readPageHeader(in);
        DictionaryPageHeader header = first.getDictionary_page_header();
        if (header == null) {
            in.reset();
            dictionary = null;
        } else {
            dictionary = new DictionaryPage(body(first), header.getNum_values(), encoding(header.getEncoding()));
        }
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
        return dictionary;
    }

    @Override
    public long getTotalValueCount() {
        return values;
    }

    @Override
    public DataPage readPage() {
        try {
            PageHeader page = Util.readPageHeader(in);
            DataPageHeader header = page.getData_page_header();
            if (header == null) {
                throw new IOException("it has a page of the kind " + page.getType());
            }
            return new DataPageV1(
                    body(page),
                    header.getNum_values(),
                    page.getUncompressed_page_size(),
                    null,
                    encoding(header.getRepetition_level_encoding()),
                    encoding(header.getDefinition_level_encoding()),
                    encoding(header.getEncoding()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private BytesInput body(PageHeader page) throws IOException {
        int from = chunk.length - in.available();
        int length = page.getCompressed_page_size();
        in.skipNBytes(length);
        if (page.isSetCrc()) {
            CRC32 sum = new CRC32();
            sum.update(chunk, from, length);
            if ((int) sum.getValue() != page.getCrc()) {
                throw new IOException("a page does not match its checksum");
            }
        }
        byte[] body = new byte[page.getUncompressed_page_size()];
        if (zstd.decompress(chunk, from, length, body, 0, body.length) != body.length) {
            throw new IOException("a page is not of its stated length");
        }
        return BytesInput.from(body);
    }

    private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
        return Encoding.valueOf(stored.name());
    }
}
