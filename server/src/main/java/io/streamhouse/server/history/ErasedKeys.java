package io.streamhouse.server.history;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.history.Lineage;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Result;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The keys to erase, told by value, since an older volume may have their columns with other types. */
final class ErasedKeys {
    private final Set<List<String>> keys = new HashSet<>();

    /** Each has the values of the key's columns, in their order, as a {@link Result} gives them. */
    ErasedKeys(List<@Nullable Object[]> values) {
        values.forEach(key -> keys.add(Arrays.stream(key).map(ErasedKeys::spell).toList()));
    }

    boolean has(@Nullable Object[] key) {
        return keys.contains(Arrays.stream(key).map(ErasedKeys::spell).toList());
    }

    /** The columns that tell what is erased: the key's, or of a table without one, all. */
    static List<Column> columns(TableSchema schema) {
        return schema.keyless() ? schema.visibleColumns() : schema.keyColumns();
    }

    /** Tests rows of a schema that the table has or once had. */
    Predicate<@Nullable Object[]> in(TableSchema present, Lineage lineage, TableSchema schema) {
        List<Column> columns = columns(present);
        int[] places = columns.stream()
                .mapToInt(column -> lineage.placeOf(column, schema))
                .toArray();
        return row -> {
            @Nullable Object[] key = new Object[places.length];
            for (int index = 0; index < key.length; index++) {
                Column column = places[index] < 0
                        ? columns.get(index)
                        : schema.columns().get(places[index]);
                key[index] =
                        Result.present(column.type(), places[index] < 0 ? column.initialValue() : row[places[index]]);
            }
            return has(key);
        };
    }

    private static String spell(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return "=" + HexFormat.of().formatHex(bytes);
        }
        if (value instanceof List<?> list) {
            return "=" + Json.write(list.stream().map(ErasedKeys::spell).toList());
        }
        if (value instanceof BigDecimal decimal) {
            return "=" + decimal.stripTrailingZeros().toPlainString();
        }
        return value == null ? "" : "=" + value;
    }
}
