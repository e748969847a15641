package io.streamhouse.connectors.cdc.postgres;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.connectors.cdc.postgres.value.UnfitValueException;
import io.streamhouse.connectors.cdc.postgres.value.ValueParser;
import io.streamhouse.storage.cut.RowCopies;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a table's rows arrive. It is kept in the catalog between writers, as JSON.
 *
 * @param format the version of that JSON
 * @param asText the columns, by number, that arrive as text because they held a value that their type here cannot; with what it was
 */
record RowMapping(int format, TableShape shape, Map<Integer, String> asText) {
    private static final int FORMAT = 1;

    /** A value that does not fit its column. */
    static final class Unfit extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final int column;
        private final String what;

        Unfit(TableShape.Attribute column, UnfitValueException cause) {
            super("column " + column.name() + " holds " + cause.getMessage(), cause);
            this.column = column.number();
            what = String.valueOf(cause.getMessage());
        }
    }

    static RowMapping of(TableShape shape) {
        return new RowMapping(FORMAT, shape, Map.of());
    }

    static RowMapping fromMemo(String memo) {
        if (Json.read(memo, JsonNode.class).path("format").asInt() > FORMAT) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "A newer Streamhouse has described this source's tables",
                    "Run that version.");
        }
        return Json.read(memo, RowMapping.class);
    }

    /** Another table under the same name starts with no columns as text. */
    RowMapping with(TableShape next) {
        return next.oid() == shape.oid() ? new RowMapping(FORMAT, next, asText) : of(next);
    }

    RowMapping with(Unfit unfit) {
        Map<Integer, String> more = new HashMap<>(asText);
        more.put(unfit.column, unfit.what);
        return new RowMapping(FORMAT, shape, more);
    }

    /** The catalog gives the columns their ids. */
    TableSchema schema() {
        List<Integer> numbers =
                shape.columns().stream().map(TableShape.Attribute::number).toList();
        List<Column> columns = shape.columns().stream()
                .map(column -> new Column(0, column.name(), typeOf(column)))
                .toList();
        return shape.key().isEmpty()
                ? RowCopies.schema(columns)
                : new TableSchema(
                        columns, shape.key().stream().map(numbers::indexOf).toList());
    }

    List<Notice> notices() {
        return Stream.concat(
                        shape.notices().stream(),
                        shape.columns().stream()
                                .filter(column -> asText.containsKey(column.number()))
                                .map(column -> new Notice(
                                        column.name(),
                                        "This column arrives as Postgres's text, because it held "
                                                + asText.get(column.number()) + ", which "
                                                + column.type().sql() + " cannot. RESYNC TABLE tries the type again.")))
                .toList();
    }

    /** Whether the log's rows have the columns and the key that this expects. */
    boolean matches(Message.Relation relation) {
        return (relation.fullIdentity() || !shape.key().isEmpty())
                && relation.fields()
                        .equals(shape.columns().stream()
                                .map(column -> new Message.Field(
                                        column.name(),
                                        column.typeOid(),
                                        column.modifier(),
                                        relation.fullIdentity() || shape.key().contains(column.number())))
                                .toList());
    }

    @Nullable
    Object[] row(@Nullable String[] texts) {
        @Nullable Object[] row = new Object[texts.length];
        for (int index = 0; index < row.length; index++) {
            String text = texts[index];
            if (text != null) {
                TableShape.Attribute column = shape.columns().get(index);
                try {
                    row[index] = ValueParser.parse(typeOf(column), text);
                } catch (UnfitValueException e) {
                    throw new Unfit(column, e);
                }
            }
        }
        return row;
    }

    private DataType typeOf(TableShape.Attribute column) {
        return !asText.isEmpty() && asText.containsKey(column.number()) ? DataType.Primitive.VARCHAR : column.type();
    }
}
