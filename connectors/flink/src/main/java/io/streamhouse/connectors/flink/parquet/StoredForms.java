package io.streamhouse.connectors.flink.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.connectors.flink.type.TimeText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** How each lake stores each type, also in a file that is older than a widening. */
final class StoredForms {
    private StoredForms() {}

    /** From a boxed primitive or a {@code byte[]} to the value that {@link DataType} describes. */
    static UnaryOperator<Object> loader(DataType type, PrimitiveTypeName physical) {
        if (type instanceof DataType.ListOf list) {
            return loader(list.element(), physical);
        }
        if (type instanceof DataType.Decimal decimal) {
            return stored -> stored instanceof byte[] bytes
                    ? new BigDecimal(new BigInteger(bytes), decimal.scale())
                    : BigDecimal.valueOf(((Number) stored).longValue(), decimal.scale());
        }
        boolean text = physical == PrimitiveTypeName.BINARY;
        return switch ((Primitive) type) {
            case VARCHAR -> StoredForms::text;
            case UUID -> text ? stored -> UUID.fromString(text(stored)) : StoredForms::uuid;
            case TIME -> text ? stored -> TimeText.parse(text(stored)) : stored -> stored;
            case BIGINT -> stored -> ((Number) stored).longValue();
            case DOUBLE -> stored -> ((Number) stored).doubleValue();
            case BOOLEAN, SMALLINT, INTEGER, REAL, BLOB, DATE, TIMESTAMP, TIMESTAMPTZ -> stored -> stored;
        };
    }

    private static String text(Object stored) {
        return new String((byte[]) stored, UTF_8);
    }

    private static UUID uuid(Object stored) {
        ByteBuffer bytes = ByteBuffer.wrap((byte[]) stored);
        return new UUID(bytes.getLong(), bytes.getLong());
    }
}
