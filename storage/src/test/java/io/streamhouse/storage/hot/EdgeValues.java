package io.streamhouse.storage.hot;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableSchema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Rows with the awkward values of every type, alone and in lists. */
public final class EdgeValues {
    private static final Map<DataType, List<Object>> VALUES = new LinkedHashMap<>();

    static {
        List<Object> instants = List.of(-Long.MAX_VALUE, Long.MAX_VALUE, -1L, 1_924_992_000_000_001L);
        VALUES.put(Primitive.BOOLEAN, List.of(true, false));
        VALUES.put(Primitive.SMALLINT, List.of(-32_768, 32_767));
        VALUES.put(Primitive.INTEGER, List.of(Integer.MIN_VALUE, Integer.MAX_VALUE, 0, -1));
        VALUES.put(Primitive.BIGINT, List.of(Long.MIN_VALUE, Long.MAX_VALUE, 0L, 5_000_000_000L));
        VALUES.put(Primitive.REAL, List.of(Float.NaN, -0.0f, Float.NEGATIVE_INFINITY, Float.MIN_VALUE));
        VALUES.put(Primitive.DOUBLE, List.of(Double.NaN, -0.0, Double.POSITIVE_INFINITY, Double.MAX_VALUE));
        VALUES.put(Primitive.VARCHAR, List.of("", "\0", "naïve 😀", "long ".repeat(40)));
        VALUES.put(Primitive.BLOB, List.of(new byte[0], new byte[] {0, -1, -128}));
        VALUES.put(Primitive.UUID, List.of(new UUID(0, 0), new UUID(-1, Long.MIN_VALUE)));
        VALUES.put(Primitive.DATE, List.of(-Integer.MAX_VALUE, Integer.MAX_VALUE, -719_163));
        VALUES.put(Primitive.TIME, List.of(0L, 1L, 86_399_999_999L, 86_400_000_000L));
        VALUES.put(Primitive.TIMESTAMP, instants);
        VALUES.put(Primitive.TIMESTAMPTZ, instants);
        VALUES.put(
                new DataType.Decimal(38, 0),
                List.of(new BigDecimal("9".repeat(38)), new BigDecimal("-" + "9".repeat(38))));
        VALUES.put(new DataType.Decimal(5, 2), List.of(new BigDecimal("0.00"), new BigDecimal("-1.50")));
    }

    private EdgeValues() {}

    /** An integer key, then for each type a column of it and a column of lists of it. */
    public static TableSchema schema() {
        List<Column> columns = new ArrayList<>(List.of(new Column(1, "id", Primitive.INTEGER)));
        for (DataType type : VALUES.keySet()) {
            columns.add(new Column(columns.size() + 1, "één " + type.sql(), type));
            columns.add(new Column(columns.size() + 1, "__offset " + type.sql(), new DataType.ListOf(type)));
        }
        return new TableSchema(columns, List.of(0));
    }

    public static List<Object[]> rows() {
        List<Object[]> rows = new ArrayList<>();
        for (int id = 0; id < 4; id++) {
            List<Object> row = new ArrayList<>(List.of(id));
            for (List<Object> values : VALUES.values()) {
                row.add(values.get(id % values.size()));
                List<Object> list = new ArrayList<>(id == 0 ? List.of() : values);
                if (id > 1) {
                    list.add(id == 2 ? 0 : list.size(), null);
                }
                row.add(list);
            }
            rows.add(row.toArray());
        }
        Object[] nulls = new Object[schema().columns().size()];
        nulls[0] = -1;
        rows.add(nulls);
        return rows;
    }

    /** Text that is equal only for equal values of the same classes. */
    public static String show(Object value) {
        if (value instanceof Object[] row) {
            return show(Arrays.asList(row));
        }
        if (value instanceof List<?> list) {
            return list.stream().map(EdgeValues::show).toList().toString();
        }
        if (value instanceof byte[] bytes) {
            return "x" + HexFormat.of().formatHex(bytes);
        }
        return value == null ? "NULL" : value.getClass().getSimpleName() + ":" + value;
    }
}
