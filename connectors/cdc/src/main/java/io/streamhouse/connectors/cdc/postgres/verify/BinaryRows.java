package io.streamhouse.connectors.cdc.postgres.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/**
 * Asks Postgres for rows in its binary form and reads them. Replication goes through text, so the two have no parser in
 * common. Numbers are asked for at their widest, so that one that was cut short on its way differs.
 */
final class BinaryRows {
    private static final int HEADER_BYTES = 19;
    private static final int DAYS_BEFORE_2000 = 10_957;
    private static final long MICROS_BEFORE_2000 = TimeUnit.DAYS.toMicros(DAYS_BEFORE_2000);

    private BinaryRows() {}

    static void read(Link link, List<Column> columns, String from, Consumer<@Nullable Object[]> rows)
            throws SQLException {
        String selection = columns.stream()
                .map(column -> expression("t." + Link.quote(column.name()), column.type()))
                .collect(Collectors.joining(", "));
        CopyOut copy =
                link.copy().copyOut("COPY (SELECT " + selection + " FROM " + from + ") TO STDOUT (FORMAT binary)");
        int skipped = HEADER_BYTES;
        for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy()) {
            ByteBuffer in = ByteBuffer.wrap(message).position(skipped);
            skipped = 0;
            if (in.getShort() >= 0) {
                rows.accept(
                        columns.stream().map(column -> field(in, column.type())).toArray());
            }
        }
    }

    private static String expression(String value, DataType type) {
        if (type instanceof DataType.ListOf list) {
            return unlessNull(
                    value,
                    "ARRAY(SELECT " + expression("(" + value + ")[i]", list.element()) + " FROM generate_subscripts("
                            + value + ", 1) i ORDER BY i)");
        }
        if (!(type instanceof DataType.Primitive primitive)) {
            return value + "::text";
        }
        return switch (primitive) {
            // A cast to text would drop the padding of character(n) and add a mask to an inet.
            case VARCHAR -> unlessNull(value, "format('%s', " + value + ")");
            case SMALLINT, INTEGER, BIGINT -> value + "::bigint";
            case REAL, DOUBLE -> value + "::float8";
            case BLOB -> value + "::bytea";
            default -> value + "::" + type.sql();
        };
    }

    /** IS NULL would also hold for a composite whose fields all are. */
    private static String unlessNull(String value, String expression) {
        return "CASE num_nulls(" + value + ") WHEN 0 THEN " + expression + " END";
    }

    private static @Nullable Object field(ByteBuffer in, DataType type) {
        int length = in.getInt();
        if (length < 0) {
            return null;
        }
        if (type instanceof DataType.ListOf list) {
            return list(in, list.element());
        }
        if (!(type instanceof DataType.Primitive primitive)) {
            String number = new String(bytes(in, length), UTF_8);
            return Character.isDigit(number.charAt(number.length() - 1)) ? new BigDecimal(number) : number;
        }
        return switch (primitive) {
            case BOOLEAN -> in.get() != 0;
            case SMALLINT, INTEGER, BIGINT, TIME -> in.getLong();
            case REAL, DOUBLE -> in.getDouble();
            case VARCHAR -> new String(bytes(in, length), UTF_8);
            case BLOB -> bytes(in, length);
            case UUID -> new UUID(in.getLong(), in.getLong());
            case DATE -> (int) since1970(in.getInt(), DAYS_BEFORE_2000, Integer.MAX_VALUE);
            case TIMESTAMP, TIMESTAMPTZ -> since1970(in.getLong(), MICROS_BEFORE_2000, Long.MAX_VALUE);
        };
    }

    private static List<@Nullable Object> list(ByteBuffer in, DataType element) {
        int dimensions = in.getInt();
        in.getLong(); // Whether there are NULLs, and the elements' type.
        int size = dimensions == 0 ? 0 : (int) (in.getLong() >> Integer.SIZE);
        List<@Nullable Object> elements = new ArrayList<>();
        while (elements.size() < size) {
            elements.add(field(in, element));
        }
        return elements;
    }

    private static long since1970(long since2000, long difference, long infinity) {
        if (since2000 == infinity) {
            return infinity;
        }
        return since2000 < -infinity ? -infinity : since2000 + difference;
    }

    private static byte[] bytes(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
