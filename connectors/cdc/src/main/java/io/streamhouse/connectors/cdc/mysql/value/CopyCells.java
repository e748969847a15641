package io.streamhouse.connectors.cdc.mysql.value;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Makes {@linkplain Family cells} of what a query gives. */
public final class CopyCells {
    private CopyCells() {}

    /** What to select for the column, whose value the expression gives. */
    public static String selected(SourceColumn column, String expression) {
        return switch (column.family()) {
            case BIT, ENUM, SET, YEAR -> "CAST(" + expression + " AS UNSIGNED)";
            // The server would print only six digits of a float, or the digits that the column was declared with.
            case FLOAT, DOUBLE -> expression + " * 1e0";
            // The driver would read these by its own calendar.
            case DATE, DATETIME, TIMESTAMP, TIME -> "CAST(" + expression + " AS CHAR)";
            // As it is stored, to be decoded as the log's is.
            case TEXT -> column.characterSet().startsWith("utf8") ? expression : "CAST(" + expression + " AS BINARY)";
            case INTEGER, DECIMAL, BINARY, GEOMETRY, JSON -> expression;
        };
    }

    public static @Nullable Object read(SourceColumn column, ResultSet row, int index) throws SQLException {
        Family family = column.family();
        if (family == Family.TEXT || family == Family.BINARY || family == Family.GEOMETRY) {
            return row.getBytes(index);
        }
        String text = row.getString(index);
        if (text == null) {
            return null;
        }
        return switch (family) {
            case INTEGER, YEAR, BIT, ENUM, SET ->
                text.charAt(0) == '-' ? Long.parseLong(text) : Long.parseUnsignedLong(text);
            case DECIMAL -> new BigDecimal(text);
            case FLOAT -> (float) Double.parseDouble(text);
            case DOUBLE -> Double.parseDouble(text);
            case DATE, DATETIME, TIMESTAMP -> Moment.parse(text);
            case TIME -> Moment.parseTime(text);
            default -> text;
        };
    }
}
