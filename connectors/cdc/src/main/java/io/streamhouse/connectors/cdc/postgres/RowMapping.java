package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.capture.ColumnOrigin;
import io.streamhouse.connectors.cdc.capture.Mapping;
import io.streamhouse.connectors.cdc.capture.UnfitColumnException;
import io.streamhouse.connectors.cdc.capture.UnfitValueException;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.connectors.cdc.postgres.value.ValueParser;
import io.streamhouse.storage.cut.RowCopies;
import java.util.ArrayList;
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
record RowMapping(int format, TableShape shape, Map<Integer, String> asText)
        implements Mapping<TableShape, RowMapping> {
    private static final int FORMAT = 1;

    static RowMapping of(TableShape shape) {
        return new RowMapping(FORMAT, shape, Map.of());
    }

    static RowMapping fromMemo(String memo) {
        return Mapping.fromMemo(memo, FORMAT, RowMapping.class);
    }

    @Override
    public boolean sameStructure(TableShape other) {
        return shape.sameStructure(other);
    }

    /** Another table under the same name starts with no columns as text. */
    @Override
    public RowMapping with(TableShape next) {
        return next.oid() == shape.oid() ? new RowMapping(FORMAT, next, asText) : of(next);
    }

    @Override
    public RowMapping with(UnfitColumnException unfit) {
        Map<Integer, String> more = new HashMap<>(asText);
        more.put(unfit.number(), unfit.what());
        return new RowMapping(FORMAT, shape, more);
    }

    @Override
    public TableSchema schema() {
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

    @Override
    public List<Notice> notices() {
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
                    throw new UnfitColumnException(column.number(), column.name(), e);
                }
            }
        }
        return row;
    }

    private DataType typeOf(TableShape.Attribute column) {
        return !asText.isEmpty() && asText.containsKey(column.number()) ? DataType.Primitive.VARCHAR : column.type();
    }

    /** Where this one's columns come from, given Postgres's text for the initial values of the new ones, by number. */
    List<ColumnOrigin> origins(RowMapping earlier, Map<Integer, String> initials) {
        List<Integer> before = earlier.shape.columns().stream()
                .map(TableShape.Attribute::number)
                .toList();
        @Nullable
        Object[] values = row(shape.columns().stream()
                .map(column -> initials.get(column.number()))
                .toArray(String[]::new));
        List<ColumnOrigin> origins = new ArrayList<>();
        for (TableShape.Attribute column : shape.columns()) {
            int index = before.indexOf(column.number());
            origins.add(index < 0 ? ColumnOrigin.added(values[origins.size()]) : ColumnOrigin.kept(index));
        }
        return origins;
    }
}
