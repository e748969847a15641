package io.streamhouse.storage.lake;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.TableSchema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;

/** Draws changes of a schema that can be made in place, and values for its columns. */
public final class RandomEvolution {
    private static final List<DataType> TYPES = Stream.of(
                    "SMALLINT",
                    "INTEGER",
                    "REAL",
                    "DECIMAL(6,2)",
                    "VARCHAR",
                    "DATE",
                    "UUID",
                    "BLOB",
                    "BOOLEAN",
                    "TIMESTAMP",
                    "BIGINT[]")
            .map(DataType::parse)
            .toList();
    private static final List<DataType> WIDER = Stream.of(
                    "INTEGER", "BIGINT", "DOUBLE", "DECIMAL(15,2)", "DECIMAL(30,2)")
            .map(DataType::parse)
            .toList();

    /** Few, so that a name often comes back on another column. */
    private static final List<String> NAMES = List.of("id", "day", "note", "a", "b", "c d", "file_index");

    private final Random random;
    private int lastId = 10;

    public RandomEvolution(Random random) {
        this.random = random;
    }

    /** After one to three changes. */
    public TableSchema next(TableSchema schema) {
        List<Column> columns = new ArrayList<>(schema.columns());
        List<Integer> key = schema.keyColumns().stream().map(Column::id).toList();
        for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
            change(columns, key);
        }
        List<Integer> ids = columns.stream().map(Column::id).toList();
        return new TableSchema(columns, key.stream().map(ids::indexOf).toList());
    }

    private void change(List<Column> columns, List<Integer> key) {
        List<String> free = new ArrayList<>(NAMES);
        columns.forEach(column -> free.remove(column.name()));
        int at = random.nextInt(columns.size());
        Column column = columns.get(at);
        List<DataType> wider = WIDER.stream()
                .filter(type -> Evolution.widens(column.type(), type))
                .toList();
        int choice = random.nextInt(10);
        if (choice < 4 && !free.isEmpty()) {
            Column added = new Column(++lastId, pick(free), pick(TYPES));
            columns.add(
                    random.nextInt(columns.size() + 1), choice == 0 ? added.withInitial(value(added.type())) : added);
        } else if (choice < 6 && !free.isEmpty()) {
            columns.set(at, column.withName(pick(free)));
        } else if (!key.contains(column.id()) && !wider.isEmpty()) {
            columns.set(at, column.widenedTo(pick(wider)));
        } else if (!key.contains(column.id()) && choice < 8) {
            columns.remove(at);
        }
    }

    /** A row whose key follows from the number. Key columns must be INTEGER or VARCHAR. */
    public Object[] row(TableSchema schema, int number) {
        Object[] row = schema.columns().stream()
                .map(column -> random.nextInt(9) == 0 ? null : value(column.type()))
                .toArray();
        for (int index : schema.key()) {
            row[index] =
                    schema.columns().get(index).type() == Primitive.INTEGER ? (Object) number : "region " + number % 5;
        }
        return row;
    }

    private Object value(DataType type) {
        if (type instanceof DataType.ListOf) {
            return Arrays.asList(random.nextLong(), null);
        }
        if (type instanceof DataType.Decimal decimal) {
            return new BigDecimal(new BigInteger(3 * decimal.precision(), random), decimal.scale());
        }
        return switch ((Primitive) type) {
            case BOOLEAN -> random.nextBoolean();
            case SMALLINT -> random.nextInt(Short.MAX_VALUE);
            case INTEGER -> random.nextInt();
            case BIGINT -> random.nextLong();
            case REAL -> random.nextFloat();
            case DOUBLE -> random.nextDouble();
            case VARCHAR -> Long.toHexString(random.nextLong());
            case BLOB -> new byte[] {0, (byte) random.nextInt()};
            case UUID -> new UUID(random.nextLong(), random.nextLong());
            case DATE -> random.nextInt(2);
            case TIME, TIMESTAMP, TIMESTAMPTZ -> (long) random.nextInt(1_000_000);
        };
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
