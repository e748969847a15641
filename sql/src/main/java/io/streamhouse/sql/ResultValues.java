package io.streamhouse.sql;

import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBResultSetMetaData;
import org.duckdb.DuckDBStruct;
import org.jspecify.annotations.Nullable;

/** Reads DuckDB's values as {@link Result} describes them. */
final class ResultValues {
    private static final Pattern INTERVAL = Pattern.compile(
            "(?:(-?\\d+) years? ?)?(?:(-?\\d+) months? ?)?(?:(-?\\d+) days? ?)?(?:(-?)(\\d+):(\\d+):([\\d.]+))?");

    private ResultValues() {}

    /** DuckDB's name for a type, spelled as {@link DataType} spells it. */
    static String typeName(String duckDbName) {
        return duckDbName
                .replaceFirst("^TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ")
                .replaceFirst("^FLOAT", "REAL");
    }

    static DuckDBColumnType type(String duckDbName) {
        return DuckDBResultSetMetaData.TypeNameToType(duckDbName);
    }

    static @Nullable Object read(ResultSet row, int column, DuckDBColumnType type) throws SQLException {
        if (type == DuckDBColumnType.TIMESTAMP || type == DuckDBColumnType.TIMESTAMP_WITH_TIME_ZONE) {
            long micros = row.getLong(column);
            boolean absent = micros == 0 && row.getObject(column) == null;
            return absent ? null : ValueText.timestamp(micros, type == DuckDBColumnType.TIMESTAMP ? "" : "Z");
        }
        if (type == DuckDBColumnType.BLOB) {
            return blob(row.getObject(column));
        }
        Object value;
        try {
            value = row.getObject(column);
        } catch (DateTimeException e) {
            if (type == DuckDBColumnType.TIME) {
                return "24:00:00"; // The one time of day that java.time lacks.
            }
            throw e;
        }
        return type == DuckDBColumnType.INTERVAL && value != null ? interval(value.toString()) : convert(value);
    }

    private static @Nullable Object convert(@Nullable Object value) throws SQLException {
        if (value == null || value instanceof Number || value instanceof String || value instanceof Boolean) {
            return value;
        }
        if (value instanceof LocalDate date) {
            return ValueText.date(Math.toIntExact(date.toEpochDay()));
        }
        if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        }
        if (value instanceof Timestamp timestamp) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(timestamp.toLocalDateTime());
        }
        if (value instanceof java.time.OffsetDateTime timestamp) {
            return timestamp.toInstant().toString();
        }
        if (value instanceof Array array) {
            return list(array);
        }
        if (value instanceof DuckDBStruct struct) {
            return struct(struct);
        }
        if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                Object key = convert(entry.getKey());
                entries.put(
                        key instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : String.valueOf(key),
                        convert(entry.getValue()));
            }
            return entries;
        }
        return value instanceof java.sql.Blob ? blob(value) : value.toString();
    }

    static byte @Nullable [] blob(@Nullable Object value) throws SQLException {
        if (!(value instanceof java.sql.Blob blob)) {
            return null;
        }
        return blob.length() == 0 ? new byte[0] : blob.getBytes(1, (int) blob.length());
    }

    private static List<@Nullable Object> list(Array array) throws SQLException {
        DuckDBColumnType type = DuckDBColumnType.valueOf(array.getBaseTypeName());
        List<@Nullable Object> values = new ArrayList<>();
        try (ResultSet elements = array.getResultSet()) {
            while (elements.next()) {
                values.add(read(elements, 2, type));
            }
        }
        return values;
    }

    /** An object, or a list if the fields have no names, as in {@code (1, 2)}. */
    private static Object struct(DuckDBStruct struct) throws SQLException {
        List<String> names = List.copyOf(struct.getMap().keySet());
        int size = struct.getAttributes().length;
        List<@Nullable Object> values = new ArrayList<>();
        for (int index = 0; index < size; index++) {
            values.add(list(DriverFaults.field(struct, index)).get(0));
        }
        if (names.size() < size || names.contains("")) {
            return values;
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (int index = 0; index < size; index++) {
            fields.put(names.get(index), values.get(index));
        }
        return fields;
    }

    private static String interval(String text) {
        Matcher parts = INTERVAL.matcher(text);
        if (!parts.matches()) {
            return text;
        }
        StringBuilder date = new StringBuilder();
        StringBuilder time = new StringBuilder();
        for (int unit = 0; unit < 3; unit++) {
            if (parts.group(1 + unit) != null) {
                date.append(parts.group(1 + unit)).append("YMD".charAt(unit));
            }
            BigDecimal amount = new BigDecimal(Objects.requireNonNullElse(parts.group(5 + unit), "0"));
            if (amount.signum() != 0) {
                time.append(parts.group(4)).append(amount.toPlainString()).append("HMS".charAt(unit));
            }
        }
        return date.isEmpty() && time.isEmpty() ? "PT0S" : "P" + date + (time.isEmpty() ? "" : "T" + time);
    }
}
