package io.streamhouse.storage.lake;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Values of every type, the awkward ones above all. */
public final class SampleValues {
    /** No type has more values than this. */
    public static final int MOST = 7;

    private SampleValues() {}

    /** By the type's SQL spelling. No value is null, and each type has two or more. */
    public static Map<String, List<Object>> byType() {
        List<Object> instants =
                List.of(0L, -1L, 1_700_000_000_123_456L, -62_135_596_800_000_001L, Long.MAX_VALUE, -Long.MAX_VALUE);
        Map<String, List<Object>> values = new LinkedHashMap<>();
        values.put("BOOLEAN", List.of(true, false));
        values.put("SMALLINT", List.of(0, -32_768, 32_767));
        values.put("INTEGER", List.of(0, Integer.MIN_VALUE, Integer.MAX_VALUE));
        values.put("BIGINT", List.of(0L, Long.MIN_VALUE, Long.MAX_VALUE));
        values.put("REAL", List.of(1.1f, Float.NaN, -0.0f, Float.NEGATIVE_INFINITY, Float.MIN_VALUE));
        values.put("DOUBLE", List.of(0.1, Double.NaN, -0.0, Double.POSITIVE_INFINITY, Double.MAX_VALUE));
        values.put("VARCHAR", List.of("", "null", "größe 😀", "\uFFFD", "a\u0000b", "long ".repeat(2_000)));
        values.put("BLOB", List.of(new byte[0], new byte[] {0}, new byte[] {-1, -1, 0, 1}, new byte[3_000]));
        values.put("UUID", List.of(new UUID(0, 0), new UUID(-1, -1), new UUID(Long.MIN_VALUE, 5), new UUID(7, -9)));
        values.put("DATE", List.of(0, -1, 20_000, -719_600, Integer.MAX_VALUE, -Integer.MAX_VALUE));
        values.put("TIME", List.of(0L, 1L, 86_399_999_999L));
        values.put("TIMESTAMP", instants);
        values.put("TIMESTAMPTZ", instants);
        values.put("DECIMAL(5,2)", decimals("0.00", "-999.99", "0.01"));
        values.put("DECIMAL(18,0)", decimals("0", "999999999999999999", "-1"));
        values.put(
                "DECIMAL(38,10)",
                decimals("-1.0000000001", "9".repeat(28) + "." + "9".repeat(10), "-" + "9".repeat(28) + ".0000000000"));
        return values;
    }

    private static List<Object> decimals(String... spellings) {
        return Arrays.stream(spellings).<Object>map(BigDecimal::new).toList();
    }
}
