package io.streamhouse.server.sinks;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.Result;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Each type as Debezium gives it, through Kafka Connect's JSON converter. */
final class DebeziumTypes {
    private static final long INFINITY = 9_223_372_036_825_200_000L;
    private static final long MINUS_INFINITY = -9_223_372_036_832_400_000L;

    private DebeziumTypes() {}

    static ObjectNode plain(String type) {
        return Json.MAPPER.createObjectNode().put("type", type);
    }

    static ObjectNode schema(DataType type) {
        if (type instanceof DataType.ListOf list) {
            return plain("array").set("items", schema(list.element()).put("optional", true));
        }
        if (type instanceof DataType.Decimal decimal) {
            ObjectNode schema = logical("bytes", "org.apache.kafka.connect.data.Decimal");
            schema.putObject("parameters")
                    .put("scale", Integer.toString(decimal.scale()))
                    .put("connect.decimal.precision", Integer.toString(decimal.precision()));
            return schema;
        }
        return switch ((DataType.Primitive) type) {
            case BOOLEAN -> plain("boolean");
            case SMALLINT -> plain("int16");
            case INTEGER -> plain("int32");
            case BIGINT -> plain("int64");
            case REAL -> plain("float");
            case DOUBLE -> plain("double");
            case VARCHAR -> plain("string");
            case BLOB -> plain("bytes");
            case UUID -> logical("string", "io.debezium.data.Uuid");
            case DATE -> logical("int32", "io.debezium.time.Date");
            case TIME -> logical("int64", "io.debezium.time.MicroTime");
            case TIMESTAMP -> logical("int64", "io.debezium.time.MicroTimestamp");
            case TIMESTAMPTZ -> logical("string", "io.debezium.time.ZonedTimestamp");
        };
    }

    private static ObjectNode logical(String type, String name) {
        return plain(type).put("name", name).put("version", 1);
    }

    /** Without a schema nobody would know the scale of a decimal's bytes, so it is text there. */
    static void write(JsonGenerator json, DataType type, @Nullable Object value, boolean withSchema)
            throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (type instanceof DataType.ListOf list) {
            json.writeStartArray();
            for (Object element : (List<?>) value) {
                write(json, list.element(), element, withSchema);
            }
            json.writeEndArray();
        } else if (value instanceof BigDecimal decimal && withSchema) {
            json.writeBinary(decimal.unscaledValue().toByteArray());
        } else if (value instanceof BigDecimal decimal) {
            json.writeString(decimal.toPlainString());
        } else if (type == DataType.Primitive.TIMESTAMPTZ || type == DataType.Primitive.UUID) {
            json.writeString(String.valueOf(Result.present(type, value)));
        } else if (value instanceof Long number) {
            boolean infinite = type == DataType.Primitive.TIMESTAMP && Math.abs(number) == Long.MAX_VALUE;
            json.writeNumber(!infinite ? number : number > 0 ? INFINITY : MINUS_INFINITY);
        } else if (value instanceof String text) {
            json.writeString(text);
        } else if (value instanceof Integer number) {
            json.writeNumber(number);
        } else {
            json.writeObject(value);
        }
    }
}
