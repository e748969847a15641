package io.streamhouse.connectors.cdc.kafka.message;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A struct's schema as Kafka Connect's JSON converter writes it: the types of its fields, and the structs among them. */
record ConnectSchema(Map<String, FieldType> fields, Map<String, ConnectSchema> structs) {
    static final ConnectSchema NONE = new ConnectSchema(Map.of(), Map.of());

    private static final String CONNECT = "org.apache.kafka.connect.data.";
    private static final String TIME = "io.debezium.time.";
    private static final Map<String, FieldType> LOGICAL = Map.ofEntries(
            Map.entry(CONNECT + "Date", new FieldType(Primitive.DATE, Encoding.DAYS)),
            Map.entry(CONNECT + "Time", new FieldType(Primitive.TIME, Encoding.time(ChronoUnit.MILLIS))),
            Map.entry(CONNECT + "Timestamp", new FieldType(Primitive.TIMESTAMP, Encoding.timestamp(ChronoUnit.MILLIS))),
            Map.entry(TIME + "Date", new FieldType(Primitive.DATE, Encoding.DAYS)),
            Map.entry(TIME + "Time", new FieldType(Primitive.TIME, Encoding.time(ChronoUnit.MILLIS))),
            Map.entry(TIME + "MicroTime", new FieldType(Primitive.TIME, Encoding.time(ChronoUnit.MICROS))),
            Map.entry(TIME + "NanoTime", new FieldType(Primitive.VARCHAR, Encoding.time(ChronoUnit.NANOS))),
            Map.entry(TIME + "Timestamp", new FieldType(Primitive.TIMESTAMP, Encoding.timestamp(ChronoUnit.MILLIS))),
            Map.entry(
                    TIME + "MicroTimestamp", new FieldType(Primitive.TIMESTAMP, Encoding.timestamp(ChronoUnit.MICROS))),
            Map.entry(TIME + "NanoTimestamp", new FieldType(Primitive.VARCHAR, Encoding.timestamp(ChronoUnit.NANOS))),
            Map.entry(TIME + "ZonedTimestamp", FieldType.plain(Primitive.TIMESTAMPTZ)),
            Map.entry("io.debezium.data.Uuid", FieldType.plain(Primitive.UUID)),
            Map.entry(
                    "io.debezium.data.VariableScaleDecimal",
                    new FieldType(Primitive.VARCHAR, Encoding.VARIABLE_DECIMAL)));

    static ConnectSchema of(@Nullable Object json) {
        if (!(json instanceof Map<?, ?> schema && schema.get("fields") instanceof List<?> members)) {
            return NONE;
        }
        Map<String, FieldType> fields = new HashMap<>();
        Map<String, ConnectSchema> structs = new HashMap<>();
        for (Object each : members) {
            if (!(each instanceof Map<?, ?> member && member.get("field") instanceof String name)) {
                throw new UnfitException("its schema has a field without a name");
            }
            fields.put(name, type(member));
            structs.put(name, of(member));
        }
        return new ConnectSchema(fields, structs);
    }

    ConnectSchema struct(String field) {
        return structs.getOrDefault(field, NONE);
    }

    /** The members of an object, each with its type here. */
    List<Field> describe(Map<?, ?> object) {
        List<Field> described = new ArrayList<>(object.size());
        object.forEach((name, value) -> described.add(new Field(name.toString(), value, fields.get(name.toString()))));
        return described;
    }

    private static FieldType type(Map<?, ?> schema) {
        String name = String.valueOf(schema.get("name"));
        if (name.equals(CONNECT + "Decimal")) {
            return decimal(schema.get("parameters") instanceof Map<?, ?> parameters ? parameters : Map.of());
        }
        FieldType logical = LOGICAL.get(name);
        if (logical != null) {
            return logical;
        }
        return switch (String.valueOf(schema.get("type"))) {
            case "boolean" -> FieldType.plain(Primitive.BOOLEAN);
            case "int8", "int16" -> FieldType.plain(Primitive.SMALLINT);
            case "int32" -> FieldType.plain(Primitive.INTEGER);
            case "int64" -> FieldType.plain(Primitive.BIGINT);
            case "float", "float32" -> FieldType.plain(Primitive.REAL);
            case "double", "float64" -> FieldType.plain(Primitive.DOUBLE);
            case "bytes" -> new FieldType(Primitive.BLOB, Encoding.BYTES);
            case "array" -> array(type(schema.get("items") instanceof Map<?, ?> items ? items : Map.of()));
            default -> FieldType.plain(Primitive.VARCHAR);
        };
    }

    private static FieldType array(FieldType element) {
        return element.column() instanceof DataType.ListOf
                ? new FieldType(Primitive.VARCHAR, Encoding.each(element.encoding()))
                : element.list();
    }

    private static FieldType decimal(Map<?, ?> parameters) {
        try {
            int scale = Integer.parseInt(String.valueOf(parameters.get("scale")));
            Object given = parameters.get("connect.decimal.precision");
            int precision = given == null ? DataType.Decimal.MAX_PRECISION : Integer.parseInt(given.toString());
            boolean fits =
                    precision >= 1 && precision <= DataType.Decimal.MAX_PRECISION && scale >= 0 && scale <= precision;
            return new FieldType(
                    fits ? new DataType.Decimal(precision, scale) : Primitive.VARCHAR, Encoding.decimal(scale));
        } catch (NumberFormatException e) {
            throw new UnfitException("its schema has a decimal without a valid scale and precision");
        }
    }
}
