package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.capture.Mapping;
import io.streamhouse.connectors.cdc.capture.UnfitColumnException;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import io.streamhouse.connectors.cdc.mysql.value.SourceColumn;
import io.streamhouse.storage.cut.RowCopies;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * How a MySQL table's rows arrive.
 *
 * @param format the version of its JSON
 * @param asText the columns, by name, that arrive as text because they held a value that their type here cannot; with what it was
 */
record MySqlMapping(int format, MySqlShape shape, Map<String, String> asText)
        implements Mapping<MySqlShape, MySqlMapping> {
    private static final int FORMAT = 1;

    static MySqlMapping of(MySqlShape shape, Map<String, String> asText) {
        return new MySqlMapping(FORMAT, shape, asText);
    }

    static MySqlMapping fromMemo(String memo) {
        return Mapping.fromMemo(memo, FORMAT, MySqlMapping.class);
    }

    @Override
    public boolean sameStructure(MySqlShape other) {
        return shape.sameColumnsAndKey(other) && shape.cascades().equals(other.cascades());
    }

    /** A column that is gone, or has another type, is given its own type again. */
    @Override
    public MySqlMapping with(MySqlShape next) {
        Map<String, String> kept = new HashMap<>(asText);
        kept.keySet()
                .retainAll(next.columns().stream()
                        .filter(column -> asText.containsKey(column.name())
                                && shape.columns().stream()
                                        .anyMatch(old ->
                                                old.name().equals(column.name()) && old.family() == column.family()))
                        .map(SourceColumn::name)
                        .toList());
        return of(next.spellings() == null ? next.withSpellings(shape.spellings()) : next, kept);
    }

    @Override
    public MySqlMapping with(UnfitColumnException unfit) {
        Map<String, String> more = new HashMap<>(asText);
        more.put(shape.columns().get(unfit.number()).name(), unfit.what());
        return of(shape, more);
    }

    @Override
    public TableSchema schema() {
        List<Column> columns = shape.columns().stream()
                .map(column -> new Column(Column.NEW, column.name(), typeOf(column)))
                .toList();
        return shape.key().isEmpty() ? RowCopies.schema(columns) : new TableSchema(columns, shape.key());
    }

    DataType typeOf(SourceColumn column) {
        return asText.containsKey(column.name()) ? DataType.Primitive.VARCHAR : column.type();
    }

    @Override
    public List<Notice> notices() {
        List<Notice> notices = new ArrayList<>();
        for (int index = 0; index < shape.columns().size(); index++) {
            SourceColumn column = shape.columns().get(index);
            Optional.ofNullable(asText.get(column.name()))
                    .map(what -> "This column arrives as MySQL's text, because it held " + what + ", which "
                            + column.type().sql() + " cannot. RESYNC TABLE tries the type again.")
                    .or(noticeOf(index))
                    .ifPresent(text -> notices.add(new Notice(column.name(), text)));
        }
        if (!shape.cascades().isEmpty()) {
            notices.add(new Notice(
                    null,
                    "MySQL does not log what a foreign key's cascade does to this table when rows of "
                            + shape.cascades().stream()
                                    .map(cascade -> cascade.parent().table())
                                    .collect(Collectors.joining(", "))
                            + " are deleted or get another key."));
        }
        return notices;
    }

    private Supplier<Optional<String>> noticeOf(int index) {
        return () -> shape.columns().get(index).notice(shape.key().contains(index));
    }
}
