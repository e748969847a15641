package io.streamhouse.connectors.cdc.postgres.shape;

import static java.util.Objects.requireNonNull;

import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape.Attribute;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What became of a table's columns between the shape that the log has reached and a later one in the catalog. The log
 * lists columns without their numbers, and may pass through shapes in between that the catalog never showed us.
 */
public record ShapeChange(TableShape from, TableShape to) {
    /** {@code text} and {@code varchar}. Other types that share their bytes, like {@code int} and {@code oid}, read them differently. */
    private static final Set<Long> TEXT_TYPES = Set.of(25L, 1043L);

    /** Whether any column came, went, or changed its name or type. */
    public boolean changesColumns() {
        return from.lastNumber() != to.lastNumber() || !from.sameColumns(to);
    }

    /** Why the rows of the first shape may not be those of the second, if so. */
    public Optional<String> obstacle() {
        if (from.oid() != to.oid() || !from.key().equals(to.key())) {
            return Optional.of("its key changed, or another table took its name");
        }
        for (Attribute column : to.columns()) {
            Attribute before = from.column(column.number());
            if (before == null && column.number() <= from.lastNumber()) {
                return Optional.of("column " + column.name() + " is no longer generated");
            }
            if (before != null
                    && before.typeOid() != column.typeOid()
                    && !TEXT_TYPES.containsAll(List.of(before.typeOid(), column.typeOid()))) {
                return Optional.of("column " + column.name() + " changed its type");
            }
        }
        return from.rowsChangedBy(to);
    }

    public List<Attribute> added() {
        return to.columns().stream()
                .filter(column -> column.number() > from.lastNumber())
                .toList();
    }

    /**
     * The numbers of the columns that the table had when it had this many, at some time between the two shapes. Empty if
     * that is not certain. Names prove nothing, since a column may have been dropped and added under the same one.
     */
    public Optional<List<Integer>> numbersOf(int count) {
        List<Integer> all = Stream.concat(from.columns().stream(), added().stream())
                .map(Attribute::number)
                .toList();
        List<Integer> throughout = from.columns().stream()
                .map(Attribute::number)
                .filter(number -> to.column(number) != null)
                .toList();
        if (count == throughout.size()) {
            return Optional.of(throughout);
        }
        // A number that neither shape has is that of a column that came and went, or of a generated one.
        boolean unseen = added().size() != to.lastNumber() - from.lastNumber();
        boolean onlyAdded = throughout.size() == from.columns().size();
        return !unseen && (count == all.size() || (onlyAdded && count > throughout.size() && count < all.size()))
                ? Optional.of(all.subList(0, count))
                : Optional.empty();
    }

    /** The shape in between that the log's fields describe, if it is certain. */
    public Optional<TableShape> at(List<Message.Field> fields) {
        List<Integer> numbers = numbersOf(fields.size()).orElse(List.of());
        List<Attribute> columns = new ArrayList<>();
        for (int index = 0; index < numbers.size(); index++) {
            Message.Field field = fields.get(index);
            Stream.of(to.column(numbers.get(index)), from.column(numbers.get(index)))
                    .filter(known ->
                            known != null && known.typeOid() == field.typeOid() && known.modifier() == field.modifier())
                    .findFirst()
                    .ifPresent(known -> columns.add(requireNonNull(known).named(field.name())));
        }
        return columns.size() < fields.size() || columns.isEmpty()
                ? Optional.empty()
                : Optional.of(to.withColumns(columns, Math.max(from.lastNumber(), Collections.max(numbers))));
    }
}
