package io.streamhouse.connectors.trino;

import static java.util.Objects.requireNonNull;

import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.ParquetTypeUtils;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.predicate.PredicateUtils;
import io.trino.parquet.reader.MetadataReader;
import io.trino.parquet.reader.ParquetReader;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.schema.MessageType;
import org.joda.time.DateTimeZone;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** The rows of a part of a lake file, less its deleted ones and the row groups that a filter rules out. */
final class FilePages implements ConnectorPageSource {
    private final ParquetDataSource source;
    private final ParquetReader reader;
    private final AggregatedMemoryContext memory;
    private final List<FileColumn> columns;
    private final Output output;
    private final PeekableIntIterator deleted;
    private long rowsRead;
    private boolean finished;

    private FilePages(
            ParquetDataSource source,
            FilePart part,
            Output output,
            TupleDomain<ScanColumn> filter,
            AggregatedMemoryContext memory)
            throws IOException {
        this.source = source;
        this.memory = memory;
        this.output = output;
        this.deleted = new ImmutableRoaringBitmap(ByteBuffer.wrap(part.file().deleted())).getIntIterator();
        this.columns = new ArrayList<>();

        ParquetMetadata footer =
                MetadataReader.readFooter(source, LakeFiles.OPTIONS, Optional.empty(), Optional.empty());
        MessageType schema = footer.getFileMetaData().getSchema();
        List<ScanColumn> planned = part.columns().stream().map(ScanColumn::of).toList();
        for (ScanColumn column : output.columns()) {
            int place = planned.indexOf(column);
            columns.add(FileColumn.find(
                    part.columns().get(place), part.file().fields().get(place), schema));
        }
        List<FileColumn> present =
                columns.stream().filter(column -> column.field() != null).toList();
        MessageType wanted = new MessageType(
                schema.getName(),
                present.stream().map(FileColumn::field).distinct().toList());
        MessageColumnIO layout = ParquetTypeUtils.getColumnIO(schema, wanted);
        List<io.trino.parquet.Column> fields = new ArrayList<>();
        for (FileColumn column : present) {
            String name = requireNonNull(column.field()).getName();
            fields.add(new io.trino.parquet.Column(
                    name,
                    ParquetTypeUtils.constructField(column.storedType(), layout.getChild(name))
                            .orElseThrow()));
        }
        this.reader = new ParquetReader(
                Optional.ofNullable(footer.getFileMetaData().getCreatedBy()),
                fields,
                false,
                rowGroups(source, part, footer, wanted, present, filter),
                source,
                DateTimeZone.UTC,
                memory,
                LakeFiles.OPTIONS,
                failure -> LakeFiles.unreadable(part.file().location(), failure),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    /** Takes over the source. */
    static ConnectorPageSource open(
            ParquetDataSource source,
            FilePart part,
            Output output,
            TupleDomain<ScanColumn> filter,
            MemoryContext memory) {
        try {
            return new FilePages(
                    source, part, output, filter, AggregatedMemoryContext.newAggregatedMemoryContext(memory));
        } catch (IOException | RuntimeException e) {
            try {
                source.close();
            } catch (IOException closing) {
                e.addSuppressed(closing);
            }
            throw LakeFiles.unreadable(part.file().location(), e);
        }
    }

    private static List<RowGroupInfo> rowGroups(
            ParquetDataSource source,
            FilePart part,
            ParquetMetadata footer,
            MessageType wanted,
            List<FileColumn> columns,
            TupleDomain<ScanColumn> filter)
            throws IOException {
        if (filter.isNone()) {
            return List.of();
        }
        Map<List<String>, ColumnDescriptor> descriptors =
                ParquetTypeUtils.getDescriptors(footer.getFileMetaData().getSchema(), wanted);
        Map<ColumnDescriptor, Domain> domains = new HashMap<>();
        for (FileColumn column : columns) {
            Optional.ofNullable(filter.getDomains().orElseThrow().get(column.column()))
                    .flatMap(column::storedDomain)
                    .ifPresent(domain -> domains.put(
                            descriptors.get(
                                    List.of(requireNonNull(column.field()).getName())),
                            domain));
        }
        TupleDomain<ColumnDescriptor> stored = TupleDomain.withColumnDomains(domains);
        return PredicateUtils.getFilteredRowGroups(
                part.start(),
                part.length(),
                source,
                footer,
                List.of(stored),
                List.of(PredicateUtils.buildPredicate(wanted, stored, descriptors, DateTimeZone.UTC)),
                descriptors,
                DateTimeZone.UTC,
                Filters.MAX_RANGES,
                ParquetReaderOptions.builder(LakeFiles.OPTIONS)
                        .withBloomFilter(columns.stream().noneMatch(FileColumn::isWidenedInteger))
                        .build());
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        SourcePage stored;
        try {
            stored = finished ? null : reader.nextPage();
        } catch (IOException | RuntimeException e) {
            throw LakeFiles.unreadable(source.getId().toString(), e);
        }
        if (stored == null) {
            finished = true;
            return null;
        }
        rowsRead += stored.getPositionCount();
        return new FilePage(
                stored,
                live(deleted, Math.toIntExact(reader.lastBatchStartRow()), stored.getPositionCount()),
                columns,
                output);
    }

    /** The places, among these rows, of those that are not deleted; or null if none is. Leaves the iterator past them. */
    static int @Nullable [] live(PeekableIntIterator deleted, int first, int count) {
        deleted.advanceIfNeeded(first);
        if (!deleted.hasNext() || deleted.peekNext() - first >= count) {
            return null;
        }
        int[] live = new int[count];
        int size = 0;
        for (int position = 0; position < count; position++) {
            int gap = deleted.hasNext() && deleted.peekNext() - first < count ? deleted.next() - first : count;
            while (position < gap) {
                live[size++] = position++;
            }
        }
        return Arrays.copyOf(live, size);
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public long getCompletedBytes() {
        return source.getReadBytes();
    }

    @Override
    public OptionalLong getCompletedPositions() {
        return OptionalLong.of(rowsRead);
    }

    @Override
    public long getReadTimeNanos() {
        return source.getReadTimeNanos();
    }

    @Override
    public void close() throws IOException {
        finished = true;
        try {
            reader.close();
        } finally {
            memory.close();
        }
    }
}
