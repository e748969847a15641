package io.streamhouse.storage.hot.fluss;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.memory.MemorySegment;
import org.apache.fluss.metadata.ChangelogImage;
import org.apache.fluss.metadata.KvFormat;
import org.apache.fluss.metadata.LogFormat;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.row.compacted.CompactedKeyWriter;
import org.apache.fluss.row.compacted.CompactedRowReader;
import org.apache.fluss.row.compacted.CompactedRowWriter;
import org.apache.fluss.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * How versions are kept as Fluss rows; docs/hot-tier.md has the spec. Only Fluss's plainest types are used, since its
 * own for times, decimals and arrays do not hold every value exactly.
 */
final class RowLayout {
    /** The width of the schema id that Fluss puts before a row that it looked up. */
    static final int LOOKUP_PREFIX_BYTES = Short.BYTES;

    private static final int VERSION = 1;
    private static final String VERSION_PROPERTY = "streamhouse.layout";
    private static final String KEY_COLUMN = "row_key";
    private static final int FIXED_COLUMNS = 5;

    private final TableSchema schema;
    private final List<DataType> types;

    RowLayout(TableSchema schema) {
        this.schema = schema;
        this.types = schema.columns().stream().map(Column::type).toList();
    }

    TableSchema schema() {
        return schema;
    }

    TableDescriptor descriptor() {
        Schema.Builder columns = Schema.newBuilder()
                .column(KEY_COLUMN, DataTypes.BYTES())
                .column("commit_position", DataTypes.BIGINT())
                .column("commit_micros", DataTypes.BIGINT())
                .column("writer_epoch", DataTypes.BIGINT())
                .column("tombstone", DataTypes.BOOLEAN());
        for (Column column : schema.columns()) {
            columns.column("c" + column.id(), physical(column.type()));
        }
        return TableDescriptor.builder()
                .schema(columns.primaryKey(KEY_COLUMN).build())
                .distributedBy(1)
                .logFormat(LogFormat.COMPACTED)
                .kvFormat(KvFormat.COMPACTED)
                .property(ConfigOptions.TABLE_CHANGELOG_IMAGE, ChangelogImage.FULL)
                .property(ConfigOptions.TABLE_TIERED_LOG_LOCAL_SEGMENTS, 1)
                // Never by age: the log goes only when it is trimmed.
                .property(ConfigOptions.TABLE_LOG_TTL, Duration.ZERO)
                .customProperty(VERSION_PROPERTY, Integer.toString(VERSION))
                .build();
    }

    static void checkVersion(TableDescriptor stored) {
        String version = stored.getCustomProperties().get(VERSION_PROPERTY);
        if (!Integer.toString(VERSION).equals(version)) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "A hot table has row layout " + version + ", and this build reads layout " + VERSION,
                    "Run the newer Streamhouse that wrote it.");
        }
    }

    private static org.apache.fluss.types.DataType physical(DataType type) {
        if (!(type instanceof DataType.Primitive primitive)) {
            return DataTypes.BYTES();
        }
        return switch (primitive) {
            case BOOLEAN -> DataTypes.BOOLEAN();
            case SMALLINT, INTEGER, DATE -> DataTypes.INT();
            case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> DataTypes.BIGINT();
            case REAL -> DataTypes.FLOAT();
            case DOUBLE -> DataTypes.DOUBLE();
            case VARCHAR -> DataTypes.STRING();
            case BLOB, UUID -> DataTypes.BYTES();
        };
    }

    /** The key as the server derives it from the key column when it replays its log. */
    static byte[] encodeKey(Key key) {
        CompactedKeyWriter out = new CompactedKeyWriter();
        out.writeBytes(key.bytes());
        return out.toBytes();
    }

    byte[] encode(Key key, Version version) {
        CompactedRowWriter out = new CompactedRowWriter(FIXED_COLUMNS + types.size());
        out.writeBytes(key.bytes());
        out.writeLong(version.position());
        out.writeLong(version.timeMicros());
        out.writeLong(version.epoch());
        out.writeBoolean(version.tombstone());
        for (int index = 0; index < types.size(); index++) {
            Object value = version.values()[index];
            if (value == null) {
                out.setNullAt(FIXED_COLUMNS + index);
            } else {
                write(out, types.get(index), value);
            }
        }
        return out.toBytes();
    }

    Version decode(MemorySegment bytes, int offset, int length) {
        CompactedRowReader in = new CompactedRowReader(FIXED_COLUMNS + types.size());
        in.pointTo(bytes, offset, length);
        in.readBytes();
        long position = in.readLong();
        long timeMicros = in.readLong();
        long epoch = in.readLong();
        boolean tombstone = in.readBoolean();
        @Nullable Object[] values = new Object[types.size()];
        for (int index = 0; index < values.length; index++) {
            if (!in.isNullAt(FIXED_COLUMNS + index)) {
                values[index] = read(in, types.get(index));
            }
        }
        return new Version(values, position, timeMicros, epoch, tombstone);
    }

    private static void write(CompactedRowWriter out, DataType type, Object value) {
        if (type instanceof DataType.Decimal decimal) {
            BigDecimal exact = ((BigDecimal) value).setScale(decimal.scale(), RoundingMode.UNNECESSARY);
            out.writeBytes(exact.unscaledValue().toByteArray());
        } else if (type instanceof DataType.ListOf list) {
            out.writeBytes(encodeList(list.element(), (List<?>) value));
        } else {
            switch ((DataType.Primitive) type) {
                case BOOLEAN -> out.writeBoolean((Boolean) value);
                case SMALLINT, INTEGER, DATE -> out.writeInt((Integer) value);
                case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> out.writeLong((Long) value);
                case REAL -> out.writeFloat((Float) value);
                case DOUBLE -> out.writeDouble((Double) value);
                case VARCHAR -> out.writeBytes(((String) value).getBytes(UTF_8));
                case BLOB -> out.writeBytes((byte[]) value);
                case UUID ->
                    out.writeBytes(ByteBuffer.allocate(2 * Long.BYTES)
                            .putLong(((UUID) value).getMostSignificantBits())
                            .putLong(((UUID) value).getLeastSignificantBits())
                            .array());
            }
        }
    }

    private static Object read(CompactedRowReader in, DataType type) {
        if (type instanceof DataType.Decimal decimal) {
            return new BigDecimal(new BigInteger(in.readBytes()), decimal.scale());
        }
        if (type instanceof DataType.ListOf list) {
            return decodeList(list.element(), in.readBytes());
        }
        return switch ((DataType.Primitive) type) {
            case BOOLEAN -> in.readBoolean();
            case SMALLINT, INTEGER, DATE -> in.readInt();
            case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> in.readLong();
            case REAL -> in.readFloat();
            case DOUBLE -> in.readDouble();
            case VARCHAR -> new String(in.readBytes(), UTF_8);
            case BLOB -> in.readBytes();
            case UUID -> {
                ByteBuffer halves = ByteBuffer.wrap(in.readBytes());
                yield new UUID(halves.getLong(), halves.getLong());
            }
        };
    }

    private static byte[] encodeList(DataType element, List<?> values) {
        CompactedRowWriter out = new CompactedRowWriter(0);
        out.writeInt(values.size());
        for (Object value : values) {
            out.writeBoolean(value != null);
            if (value != null) {
                write(out, element, value);
            }
        }
        return out.toBytes();
    }

    private static List<@Nullable Object> decodeList(DataType element, byte[] bytes) {
        CompactedRowReader in = new CompactedRowReader(0);
        in.pointTo(MemorySegment.wrap(bytes), 0, bytes.length);
        int size = in.readInt();
        List<@Nullable Object> values = new ArrayList<>(size);
        for (int index = 0; index < size; index++) {
            values.add(in.readBoolean() ? read(in, element) : null);
        }
        return values;
    }
}
