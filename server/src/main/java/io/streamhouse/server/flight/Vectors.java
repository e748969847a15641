package io.streamhouse.server.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.sql.Result;
import java.util.List;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Sends the small results that are not a query's: listings, and the answers of commands. */
final class Vectors {
    private Vectors() {}

    /** Types other than these few are sent as text. */
    static Schema schema(List<Result.Field> columns) {
        return new Schema(columns.stream()
                .map(column -> Field.nullable(
                        column.name(),
                        (switch (column.type()) {
                                    case "BOOLEAN" -> MinorType.BIT;
                                    case "INTEGER" -> MinorType.INT;
                                    case "BIGINT" -> MinorType.BIGINT;
                                    default -> MinorType.VARCHAR;
                                })
                                .getType()))
                .toList());
    }

    /** A row may leave out its last columns, or have more than the schema. */
    static void send(
            Schema schema,
            List<List<@Nullable Object>> rows,
            BufferAllocator allocator,
            ServerStreamListener listener) {
        try (VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator)) {
            root.allocateNew();
            for (int row = 0; row < rows.size(); row++) {
                List<@Nullable Object> values = rows.get(row);
                for (int column = 0;
                        column < Math.min(values.size(), schema.getFields().size());
                        column++) {
                    Object value = values.get(column);
                    if (value != null) {
                        set(root.getVector(column), row, value);
                    }
                }
            }
            root.setRowCount(rows.size());
            listener.start(root);
            listener.putNext();
        }
    }

    private static void set(FieldVector vector, int row, Object value) {
        if (vector instanceof BitVector bits) {
            bits.setSafe(row, (Boolean) value ? 1 : 0);
        } else if (vector instanceof IntVector integers) {
            integers.setSafe(row, ((Number) value).intValue());
        } else if (vector instanceof BigIntVector longs) {
            longs.setSafe(row, ((Number) value).longValue());
        } else if (vector instanceof VarBinaryVector bytes) {
            bytes.setSafe(row, (byte[]) value);
        } else {
            ((VarCharVector) vector).setSafe(row, value.toString().getBytes(UTF_8));
        }
    }
}
