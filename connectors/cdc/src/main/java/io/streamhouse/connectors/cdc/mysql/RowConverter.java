package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.connectors.cdc.capture.UnfitColumnException;
import io.streamhouse.connectors.cdc.capture.UnfitValueException;
import io.streamhouse.connectors.cdc.mysql.log.TableMap;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import io.streamhouse.connectors.cdc.mysql.value.CharacterSet;
import io.streamhouse.connectors.cdc.mysql.value.CopyCells;
import io.streamhouse.connectors.cdc.mysql.value.Family;
import io.streamhouse.connectors.cdc.mysql.value.LogCells;
import io.streamhouse.connectors.cdc.mysql.value.SourceColumn;
import io.streamhouse.connectors.cdc.mysql.value.Values;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the cells of one table's rows into values. */
final class RowConverter {
    private final MySqlMapping mapping;
    private final List<SourceColumn> columns;
    private final Values.Converter[] converters;

    RowConverter(MySqlMapping mapping, MySqlServer server) {
        this.mapping = mapping;
        MySqlShape shape = mapping.shape();
        Map<String, Map<Integer, String>> spellings = Objects.requireNonNullElse(shape.spellings(), Map.of());
        columns = shape.columns();
        converters = new Values.Converter[columns.size()];
        Arrays.setAll(converters, index -> {
            SourceColumn column = columns.get(index);
            return Values.of(
                    column,
                    mapping.asText().containsKey(column.name()),
                    shape.key().contains(index),
                    spellings.getOrDefault(column.name(), Map.of()),
                    column.family() == Family.TEXT ? server.characterSet(column.characterSet()) : CharacterSet.UTF8);
        });
    }

    MySqlMapping mapping() {
        return mapping;
    }

    /** Whether the log's rows have the columns that this expects. */
    boolean matches(TableMap table) {
        return table.fields().size() == columns.size()
                && IntStream.range(0, columns.size())
                        .allMatch(index -> LogCells.matches(
                                columns.get(index), table.fields().get(index)));
    }

    @Nullable
    Object[] logged(byte[][] stored) {
        @Nullable Object[] row = new Object[converters.length];
        for (int index = 0; index < row.length; index++) {
            row[index] = stored[index] == null ? null : value(index, LogCells.read(columns.get(index), stored[index]));
        }
        return row;
    }

    @Nullable
    Object[] copied(ResultSet selected) throws SQLException {
        @Nullable Object[] row = new Object[converters.length];
        for (int index = 0; index < row.length; index++) {
            row[index] = value(index, CopyCells.read(columns.get(index), selected, index + 1));
        }
        return row;
    }

    @Nullable
    Object value(int index, @Nullable Object cell) {
        try {
            return cell == null ? null : converters[index].convert(cell);
        } catch (UnfitValueException e) {
            throw new UnfitColumnException(index, columns.get(index).name(), e);
        }
    }
}
