package io.streamhouse.storage.hot.fluss;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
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
 * How versions are kept as Fluss rows; docs/hot-tier.md has the spec. A row's values name their columns, so the schema
 * can change without Fluss knowing: it can only append a column, and its own types do not hold every value exactly.
 */
final class RowLayout {
    /** The width of the schema id that Fluss puts before a row that it looked up. */
    static final int LOOKUP_PREFIX_BYTES = Short.BYTES;

    private static final int VERSION = 2;
    private static final String VERSION_PROPERTY = "streamhouse.layout";
    private static final String KEY_COLUMN = "row_key";
    private static final int FLUSS_COLUMNS = 6;
    private static final int WIRE_BITS = 3;

    /** The tag after the last value; it has no wire. */
    private static final int END = (1 << WIRE_BITS) - 1;

    /** How a value is encoded, which is enough to pass over it. */
    private enum Wire {
        BOOLEAN,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        BYTES
    }

    /** A tag holds a place in this list. */
    private static final List<Wire> WIRES =
            List.of(Wire.BOOLEAN, Wire.INT, Wire.LONG, Wire.FLOAT, Wire.DOUBLE, Wire.BYTES);

    private final TableSchema schema;
    private final List<DataType> types;
    private final int[] tags;
    private final int[] indexById;
    private final @Nullable Object[] initials;

    RowLayout(TableSchema schema) {
        this.schema = schema;
        this.types = schema.columns().stream().map(Column::type).toList();
        this.initials = schema.columns().stream().map(Column::initialValue).toArray();
        this.tags = new int[types.size()];
        this.indexById = new int[schema.highestId() + 1];
        Arrays.fill(indexById, -1);
        for (int index = 0; index < tags.length; index++) {
            int id = schema.columns().get(index).id();
            tags[index] = id << WIRE_BITS | WIRES.indexOf(wire(types.get(index)));
            indexById[id] = index;
        }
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
                .column("tombstone", DataTypes.BOOLEAN())
                .column("row_values", DataTypes.BYTES());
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
                    "Run the Streamhouse that wrote it.");
        }
    }

    private static Wire wire(DataType type) {
        if (!(type instanceof DataType.Primitive primitive)) {
            return Wire.BYTES;
        }
        return switch (primitive) {
            case BOOLEAN -> Wire.BOOLEAN;
            case SMALLINT, INTEGER, DATE -> Wire.INT;
            case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> Wire.LONG;
            case REAL -> Wire.FLOAT;
            case DOUBLE -> Wire.DOUBLE;
            case VARCHAR, BLOB, UUID -> Wire.BYTES;
        };
    }

    /** The key as the server derives it from the key column when it replays its log. */
    static byte[] encodeKey(Key key) {
        CompactedKeyWriter out = new CompactedKeyWriter();
        out.writeBytes(key.bytes());
        return out.toBytes();
    }

    byte[] encode(Key key, Version version) {
        CompactedRowWriter out = new CompactedRowWriter(FLUSS_COLUMNS);
        out.writeBytes(key.bytes());
        out.writeLong(version.position());
        out.writeLong(version.timeMicros());
        out.writeLong(version.epoch());
        out.writeBoolean(version.tombstone());
        out.writeBytes(encodeValues(version.values()));
        return out.toBytes();
    }

    private byte[] encodeValues(@Nullable Object[] values) {
        CompactedRowWriter out = new CompactedRowWriter(0);
        out.writeInt(indexById.length - 1);
        for (int index = 0; index < tags.length; index++) {
            Object value = values[index];
            if (value != null) {
                out.writeInt(tags[index]);
                write(out, types.get(index), value);
            }
        }
        out.writeInt(END);
        return out.toBytes();
    }

    Version decode(MemorySegment bytes, int offset, int length) {
        CompactedRowReader in = new CompactedRowReader(FLUSS_COLUMNS);
        in.pointTo(bytes, offset, length);
        in.readBytes();
        long position = in.readLong();
        long timeMicros = in.readLong();
        long epoch = in.readLong();
        boolean tombstone = in.readBoolean();
        in.readInt(); // The length of the values, which follow.
        int highestId = in.readInt();
        @Nullable Object[] values = new Object[types.size()];
        for (int id = highestId + 1; id < indexById.length && !tombstone; id++) {
            if (indexById[id] >= 0) {
                values[indexById[id]] = initials[indexById[id]];
            }
        }
        for (int tag = in.readInt(); tag != END; tag = in.readInt()) {
            readValue(in, tag, values);
        }
        return new Version(values, position, timeMicros, epoch, tombstone);
    }

    /** A value that a later schema wrote with a wider type is left out: such rows are only read for their keys. */
    private void readValue(CompactedRowReader in, int tag, @Nullable Object[] values) {
        int id = tag >>> WIRE_BITS;
        int index = id < indexById.length ? indexById[id] : -1;
        if (index >= 0 && tags[index] == tag) {
            values[index] = read(in, types.get(index));
            return;
        }
        Object stored =
                switch (WIRES.get(tag & END)) {
                    case BOOLEAN -> in.readBoolean();
                    case INT -> in.readInt();
                    case LONG -> in.readLong();
                    case FLOAT -> in.readFloat();
                    case DOUBLE -> in.readDouble();
                    case BYTES -> in.readBytes();
                };
        if (index >= 0 && (stored instanceof Integer || stored instanceof Float)) {
            values[index] = Evolution.widen(stored, types.get(index));
        }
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
