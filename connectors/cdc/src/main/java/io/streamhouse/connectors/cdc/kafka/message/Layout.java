package io.streamhouse.connectors.cdc.kafka.message;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.lake.LakeScan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's columns as messages see them. It makes rows of fields, and gives way to a wider layout where it may. */
public final class Layout {
    static final int MOST_COLUMNS = 1_000;

    private static final int LONGEST_NAME = 255;
    private static final Set<String> RESERVED = Set.of(LakeScan.COMMIT_TIME_COLUMN, "_valid_from", "_valid_to");
    private static final String AS_TEXT =
            "Values that are not JSON strings arrive as their exact text: objects and arrays as JSON, times in ISO 8601.";

    /**
     * What the user has said.
     *
     * @param declared columns whose types are fixed, in order
     * @param addsFields whether other fields become columns, or are left out
     */
    public record Rules(Map<String, FieldType> declared, boolean addsFields) {}

    /** A row, and the layout that it needs, which is mostly the one that was asked. */
    @SuppressWarnings("ArrayRecordComponent") // Nobody else has the row.
    public record Fitted(Layout layout, @Nullable Object[] row) {}

    private final Rules rules;
    private final TableSchema schema;
    private final List<Notice> notices;
    private final Map<String, Integer> indexes = new HashMap<>();
    private final Map<Integer, FieldType> declared = new HashMap<>();
    private final BitSet noticed = new BitSet();

    public Layout(Rules rules, TableSchema schema, List<Notice> notices) {
        this.rules = rules;
        this.schema = schema;
        this.notices = List.copyOf(notices);
        if (schema.columns().size() > MOST_COLUMNS) {
            throw new UnfitException("the table would have more than " + MOST_COLUMNS + " columns");
        }
        for (Column column : schema.columns()) {
            String name = Field.fold(column.name());
            if (name.isEmpty()
                    || name.length() > LONGEST_NAME
                    || RESERVED.contains(name)
                    || name.chars().anyMatch(Character::isISOControl)) {
                throw new UnfitException(Values.brief(column.name()) + " cannot be the name of a column");
            }
            if (indexes.put(name, indexes.size()) != null) {
                throw twice(column.name());
            }
        }
        rules.declared().forEach((name, type) -> {
            // A declaration that came after its column waits until the table is read again.
            if (indexOf(name) >= 0 && schema.columns().get(indexOf(name)).type().equals(type.column())) {
                declared.put(indexOf(name), type);
            }
        });
        notices.stream()
                .map(Notice::column)
                .filter(Objects::nonNull)
                .mapToInt(this::indexOf)
                .filter(index -> index >= 0)
                .forEach(noticed::set);
    }

    /** The first layout of a table with this key. The fields, which may be none, give the order and what is not declared. */
    public static Layout first(Rules rules, List<String> key, List<Field> fields) {
        Set<String> keyNames = key.stream().map(Field::fold).collect(Collectors.toSet());
        Map<String, Column> columns = new LinkedHashMap<>();
        rules.declared()
                .forEach((name, type) -> columns.put(Field.fold(name), new Column(Column.NEW, name, type.column())));
        for (Field field : fields) {
            DataType type = Inference.of(field);
            boolean inKey = keyNames.contains(Field.fold(field.name()));
            if (type != null && (inKey || rules.addsFields())) {
                columns.putIfAbsent(
                        Field.fold(field.name()),
                        new Column(Column.NEW, field.name(), inKey ? Inference.forKey(type) : type));
            }
        }
        List<String> names = List.copyOf(columns.keySet());
        List<Integer> indexes = new ArrayList<>();
        for (String name : key) {
            Column column = columns.get(Field.fold(name));
            if (column == null) {
                throw noKey(name);
            }
            if (column.type() instanceof DataType.ListOf) {
                throw new UnfitException("the key column " + name + " cannot be a list");
            }
            indexes.add(names.indexOf(Field.fold(name)));
        }
        return new Layout(rules, new TableSchema(List.copyOf(columns.values()), indexes), List.of());
    }

    public TableSchema schema() {
        return schema;
    }

    public List<Notice> notices() {
        return notices;
    }

    /** The same columns, with the ids that the catalog gave them. */
    public Layout with(TableSchema identified) {
        return new Layout(rules, identified, notices);
    }

    /** The place of a field's column, or -1. */
    public int indexOf(String field) {
        return indexes.getOrDefault(Field.fold(field), -1);
    }

    /** For a table that has rows, whose columns can only be added to and {@linkplain Evolution#widens widened}. */
    public Fitted fit(List<Field> fields) {
        return fit(fields, false);
    }

    /** For a table that has no rows yet, whose types are still free. */
    public Layout learn(List<Field> fields) {
        return fit(fields, true).layout();
    }

    private Fitted fit(List<Field> fields, boolean free) {
        @Nullable Object[] row = new Object[schema.columns().size()];
        BitSet seen = new BitSet(row.length);
        List<Column> added = new ArrayList<>();
        Map<Integer, Column> widened = new HashMap<>();
        List<Notice> told = new ArrayList<>();
        for (Field field : fields) {
            int index = indexOf(field.name());
            if (index < 0) {
                DataType type = rules.addsFields() ? Inference.of(field) : null;
                if (type != null) {
                    added.add(new Column(Column.NEW, field.name(), type));
                }
                continue;
            }
            if (seen.get(index)) {
                throw twice(field.name());
            }
            seen.set(index);
            Column column = schema.columns().get(index);
            // A schema's word counts at once: 0.1 fits a REAL, but is not the same 0.1 once that is a DOUBLE.
            Column wider = field.type() == null ? null : wider(field, index, free);
            try {
                Object meaning = meaning(field, index);
                row[index] = Values.fit(meaning, column.type());
                if (row[index] instanceof String
                        && !(meaning instanceof String)
                        && !noticed.get(index)
                        && !declared.containsKey(index)) {
                    told.add(new Notice(column.name(), AS_TEXT));
                }
            } catch (UnfitException e) {
                wider = wider(field, index, free);
                if (wider == null) {
                    throw unfit(field, column, e);
                }
            }
            if (wider != null) {
                widened.put(index, wider);
            }
        }
        if (added.isEmpty() && widened.isEmpty() && told.isEmpty()) {
            return new Fitted(this, requireKey(row));
        }
        return grown(added, widened, told).fit(fields, free);
    }

    /** The column as it may become for the field's sake, if that differs. */
    private @Nullable Column wider(Field field, int index, boolean free) {
        Column column = schema.columns().get(index);
        DataType wider = declared.containsKey(index) ? column.type() : Inference.wider(column.type(), field);
        if (wider.equals(column.type())) {
            return null;
        }
        boolean allowed =
                free || (Evolution.widens(column.type(), wider) && !schema.key().contains(index));
        return allowed ? column.widenedTo(wider) : null;
    }

    /** A row with only its key. */
    public @Nullable Object[] keyOf(List<Field> fields) {
        @Nullable Object[] row = new Object[schema.columns().size()];
        for (Field field : fields) {
            int index = indexOf(field.name());
            if (schema.key().contains(index)) {
                Column column = schema.columns().get(index);
                try {
                    row[index] = Values.fit(meaning(field, index), column.type());
                } catch (UnfitException e) {
                    throw unfit(field, column, e);
                }
            }
        }
        return requireKey(row);
    }

    /** With any declared columns that it lacks. */
    public Layout completed() {
        List<Column> missing = rules.declared().entrySet().stream()
                .filter(each -> indexOf(each.getKey()) < 0)
                .map(each ->
                        new Column(Column.NEW, each.getKey(), each.getValue().column()))
                .toList();
        return missing.isEmpty() ? this : grown(missing, Map.of(), List.of());
    }

    /** The message's own schema knows best how it is spelt. */
    private @Nullable Object meaning(Field field, int index) {
        FieldType type =
                field.type() != null && field.type().encoding() != Encoding.PLAIN ? field.type() : declared.get(index);
        if (field.json() != null
                && type == null
                && field.type() != null
                && schema.columns().get(index).type() == Primitive.BLOB) {
            throw new UnfitException("its schema says that it is not binary");
        }
        return field.json() == null || type == null
                ? field.json()
                : type.encoding().read(field.json());
    }

    private Layout grown(List<Column> added, Map<Integer, Column> widened, List<Notice> told) {
        List<Column> columns = new ArrayList<>(schema.columns());
        widened.forEach(columns::set);
        columns.addAll(schema.visibleColumns().size(), added);
        List<Integer> key = schema.keyless() ? List.of(columns.size() - 1) : schema.key();
        return new Layout(
                rules,
                new TableSchema(columns, key, schema.keyless()),
                Stream.concat(notices.stream(), told.stream()).toList());
    }

    private @Nullable Object[] requireKey(@Nullable Object[] row) {
        for (int index : schema.key()) {
            if (row[index] == null) {
                throw noKey(schema.columns().get(index).name());
            }
        }
        return row;
    }

    private static UnfitException noKey(String name) {
        return new UnfitException("the key column " + Values.brief(name) + " has no value");
    }

    private static UnfitException twice(String name) {
        return new UnfitException("two fields would go into the column " + Values.brief(name));
    }

    private static UnfitException unfit(Field field, Column column, UnfitException why) {
        return new UnfitException(Values.brief(requireNonNull(field.json())) + " does not fit the "
                + column.type().sql() + " column " + column.name() + ": " + why.reason());
    }
}
