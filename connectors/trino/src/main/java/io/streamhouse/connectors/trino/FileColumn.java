package io.streamhouse.connectors.trino;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.engine.FileSplit;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import java.io.IOException;
import java.time.LocalTime;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * A column as one Parquet file has it.
 *
 * @param field null if the file lacks it
 * @param absent the value of every row in that case
 */
record FileColumn(
        ScanColumn column,
        org.apache.parquet.schema.@Nullable Type field,
        @Nullable Object absent) {
    static FileColumn find(Column column, FileSplit.Field place, MessageType schema) throws IOException {
        ScanColumn scanned = ScanColumn.of(column);
        if (place.id() == null && place.name() == null) {
            return new FileColumn(scanned, null, column.initialValue());
        }
        for (org.apache.parquet.schema.Type field : schema.getFields()) {
            // Trino's reader has put the file's names into lower case.
            if (place.id() != null
                    ? field.getId() != null && field.getId().intValue() == place.id()
                    : field.getName().equals(requireNonNull(place.name()).toLowerCase(Locale.ENGLISH))) {
                return new FileColumn(scanned, field, null);
            }
        }
        if (place.id() == null) {
            throw new IOException("it has no column " + place.name());
        }
        return new FileColumn(scanned, null, null);
    }

    private PrimitiveTypeName physicalType() {
        org.apache.parquet.schema.Type leaf = requireNonNull(field);
        while (!leaf.isPrimitive()) {
            leaf = leaf.asGroupType().getType(0);
        }
        return leaf.asPrimitiveType().getPrimitiveTypeName();
    }

    /** Paimon keeps these two as text. */
    private boolean isText() {
        DataType element = Values.element(column.type());
        return (element == Primitive.UUID || element == Primitive.TIME) && physicalType() == PrimitiveTypeName.BINARY;
    }

    /** Trino's reader would fail on an infinite timestamp with a zone, even in a deleted row. */
    private boolean isConverted() {
        return isText() || Values.element(column.type()) == Primitive.TIMESTAMPTZ;
    }

    /** What to ask the reader for. It widens numbers by itself. */
    Type storedType() {
        if (!isConverted()) {
            return column.trinoType();
        }
        Type element = isText() ? VarcharType.VARCHAR : BigintType.BIGINT;
        return column.type() instanceof DataType.ListOf ? new ArrayType(element) : element;
    }

    /** The domain as the file's statistics can be compared with it, if they can. */
    Optional<Domain> storedDomain(Domain domain) {
        if (field == null || isText()) {
            return Optional.empty();
        }
        return Optional.of(
                Values.isMicroseconds(column.type()) ? Filters.asMicroseconds(column.type(), domain) : domain);
    }

    /** A Bloom filter holds the hashes of values at the file's width. */
    boolean isWidenedInteger() {
        return field != null && column.type() == Primitive.BIGINT && physicalType() == PrimitiveTypeName.INT32;
    }

    Block constant(int count) {
        Type type = column.trinoType();
        BlockBuilder one = type.createBlockBuilder(null, 1);
        Values.write(column.type(), type, one, absent);
        return RunLengthEncodedBlock.create(one.build(), count);
    }

    /** From {@link #storedType} to the column's own. */
    Block convert(Block stored) {
        if (!isConverted()) {
            return stored;
        }
        Type type = column.trinoType();
        BlockBuilder out = type.createBlockBuilder(null, stored.getPositionCount());
        for (int position = 0; position < stored.getPositionCount(); position++) {
            Values.write(column.type(), type, out, value(column.type(), stored, position));
        }
        return out.build();
    }

    private static @Nullable Object value(DataType type, Block stored, int position) {
        if (stored.isNull(position)) {
            return null;
        }
        if (type instanceof DataType.ListOf list) {
            Block elements = ((ArrayBlock) stored.getUnderlyingValueBlock())
                    .getArray(stored.getUnderlyingValuePosition(position));
            return IntStream.range(0, elements.getPositionCount())
                    .mapToObj(each -> value(list.element(), elements, each))
                    .toList();
        }
        if (type == Primitive.TIMESTAMPTZ) {
            return BigintType.BIGINT.getLong(stored, position);
        }
        String text = VarcharType.VARCHAR.getSlice(stored, position).toStringUtf8();
        if (type == Primitive.UUID) {
            return UUID.fromString(text);
        }
        return text.equals("24:00:00")
                ? Timestamps.MICROSECONDS_PER_DAY
                : LocalTime.parse(text).toNanoOfDay() / Timestamps.NANOSECONDS_PER_MICROSECOND;
    }
}
