package io.streamhouse.connectors.cdc.postgres.shape;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape.Attribute;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ShapeChangeTest {
    private static final long INT = 23;
    private static final long OID = 26;
    private static final long TEXT = 25;
    private static final long VARCHAR = 1043;

    @Property(tries = 500, seed = "4")
    void theLogsColumnsAreNeverTakenForOthers(@ForAll long seed, @ForAll boolean drops) {
        Random random = new Random(seed);
        List<Attribute> columns =
                new ArrayList<>(List.of(column(1, "id", INT), column(2, "a", INT), column(3, "b", INT)));
        int last = 3;
        List<TableShape> shapes = new ArrayList<>(List.of(shape(last, columns)));
        for (int steps = random.nextInt(5); steps > 0; steps--) {
            int at = random.nextInt(columns.size());
            String name = "c" + random.nextInt(2);
            if (drops && at > 0 && random.nextBoolean()) {
                columns.remove(at);
            } else if (random.nextBoolean()) {
                columns.add(column(++last, name, INT));
            } else {
                columns.set(at, columns.get(at).named(name));
            }
            shapes.add(shape(last, columns));
        }
        ShapeChange change = new ShapeChange(shapes.get(0), shapes.get(shapes.size() - 1));
        assertThat(change.obstacle()).isEmpty();
        for (TableShape logged : shapes) {
            Optional<TableShape> found = change.at(fields(logged));
            assertThat(found.isPresent() || drops).as("certain without drops").isTrue();
            found.ifPresent(shape -> assertThat(shape.columns()).isEqualTo(logged.columns()));
        }
    }

    @Example
    void aColumnThatWasDroppedAndAddedAgainCannotBeToldFromTheOldOne() {
        TableShape before = shape(2, List.of(column(1, "id", INT), column(2, "note", TEXT)));
        TableShape both = shape(3, List.of(column(1, "id", INT), column(2, "old", TEXT), column(3, "note", TEXT)));
        ShapeChange change = new ShapeChange(before, shape(3, List.of(column(1, "id", INT), column(3, "note", TEXT))));
        assertThat(change.at(fields(before))).isEmpty();
        assertThat(change.at(fields(both))).contains(both);
    }

    @Example
    void onlyTypesThatSpellTheirValuesAlikeChangeInPlace() {
        assertThat(retype(VARCHAR, TEXT).obstacle()).isEmpty();
        assertThat(retype(INT, OID).obstacle()).contains("column n changed its type");
    }

    private static ShapeChange retype(long from, long to) {
        return new ShapeChange(
                shape(2, List.of(column(1, "id", INT), column(2, "n", from))),
                shape(2, List.of(column(1, "id", INT), column(2, "n", to))));
    }

    private static Attribute column(int number, String name, long type) {
        return new Attribute(number, name, type, -1, DataType.Primitive.VARCHAR, 0);
    }

    private static TableShape shape(int lastNumber, List<Attribute> columns) {
        return new TableShape(
                1,
                new TableName("public", "t"),
                false,
                1,
                List.copyOf(columns),
                lastNumber,
                List.of(1),
                Map.of(),
                Map.of(),
                1,
                List.of(),
                null);
    }

    private static List<Message.Field> fields(TableShape shape) {
        return shape.columns().stream()
                .map(column -> new Message.Field(column.name(), column.typeOid(), -1, column.number() == 1))
                .toList();
    }
}
