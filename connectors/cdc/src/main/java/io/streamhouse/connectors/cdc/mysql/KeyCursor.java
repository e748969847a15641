package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import io.streamhouse.connectors.cdc.mysql.value.Family;
import io.streamhouse.connectors.cdc.mysql.value.SourceColumn;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * How far a copy in the order of the key has come.
 *
 * @param seen the first bound of the first attempt's snapshot
 * @param key the last row's, as SQL literals
 */
record KeyCursor(long seen, List<String> key) {
    private static final Set<Family> COMPARABLE = Set.of(
            Family.INTEGER, Family.DECIMAL, Family.TEXT, Family.BINARY, Family.DATE, Family.DATETIME, Family.TIMESTAMP);

    /** Whether reading in key order needs no sort, and literals compare as the key sorts. */
    static boolean suits(MySqlMapping mapping) {
        return mapping.shape().ordered()
                && keyOf(mapping.shape()).stream()
                        .allMatch(column -> COMPARABLE.contains(column.family())
                                && !mapping.asText().containsKey(column.name()));
    }

    static KeyCursor at(long seen, MySqlShape shape, ResultSet row) throws SQLException {
        List<String> key = new ArrayList<>();
        for (int index : shape.key()) {
            SourceColumn column = shape.columns().get(index);
            key.add(
                    switch (column.family()) {
                        case INTEGER, DECIMAL -> new BigDecimal(row.getString(index + 1)).toPlainString();
                        case TEXT -> "_" + column.characterSet() + " " + hexadecimal(row.getBytes(index + 1));
                        case BINARY -> hexadecimal(row.getBytes(index + 1));
                        default -> "_ascii " + hexadecimal(row.getBytes(index + 1));
                    });
        }
        return new KeyCursor(seen, key);
    }

    private static String hexadecimal(byte[] bytes) {
        return "x'" + HexFormat.of().formatHex(bytes) + "'";
    }

    /** What follows the table's name in a query for the rows after the cursor, if there is one, in order. */
    static String rowsAfter(Optional<KeyCursor> cursor, MySqlShape shape) {
        List<String> names = keyOf(shape).stream()
                .map(column -> MySqlLink.quote(column.name()))
                .toList();
        return " FORCE INDEX (PRIMARY)"
                + cursor.map(last -> " WHERE " + last.after(names, 0)).orElse("") + " ORDER BY "
                + String.join(", ", names);
    }

    /** Spelt out, since MySQL uses no index for a comparison of rows. */
    private String after(List<String> names, int from) {
        String greater = names.get(from) + " > " + key.get(from);
        return from + 1 == names.size()
                ? greater
                : greater + " OR " + names.get(from) + " = " + key.get(from) + " AND (" + after(names, from + 1) + ")";
    }

    private static List<SourceColumn> keyOf(MySqlShape shape) {
        return shape.key().stream().map(shape.columns()::get).toList();
    }
}
