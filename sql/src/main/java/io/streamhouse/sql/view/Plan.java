package io.streamhouse.sql.view;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableName;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A relation that can be kept up to date from the changes of its inputs. Expressions name their input's columns c0, c1 and so on. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "step")
@JsonSubTypes({
    @JsonSubTypes.Type(Plan.Scan.class),
    @JsonSubTypes.Type(Plan.Compute.class),
    @JsonSubTypes.Type(Plan.Join.class),
    @JsonSubTypes.Type(Plan.Aggregate.class),
    @JsonSubTypes.Type(Plan.Union.class)
})
public sealed interface Plan {
    List<Slot> slots();

    List<Plan> inputs();

    /** For EXPLAIN. */
    String words();

    default List<DataType> types() {
        return slots().stream().map(Slot::stored).toList();
    }

    /** From left to right. */
    default List<Scan> scans() {
        return this instanceof Scan scan
                ? List.of(scan)
                : inputs().stream().flatMap(input -> input.scans().stream()).toList();
    }

    /**
     * A column.
     *
     * @param type as DuckDB has it, such as HUGEINT
     * @param stored holds each of that type's values
     * @param identifies whether it comes from a key, so that rows which agree in it are versions of one row
     */
    record Slot(String type, DataType stored, boolean identifies) {
        Slot identifying(boolean next) {
            return new Slot(type, stored, next);
        }
    }

    /** Some columns of a table. */
    record Scan(TableName table, long tableId, List<Column> columns, List<Slot> slots) implements Plan {
        @Override
        public List<Plan> inputs() {
            return List.of();
        }

        @Override
        public String words() {
            return "changes of " + table
                    + columns.stream().map(Column::name).collect(Collectors.joining(", ", " (", ")"));
        }
    }

    /** The expressions, for each row that passes the filter. */
    record Compute(Plan input, @Nullable String filter, List<String> expressions, List<Slot> slots) implements Plan {
        @Override
        public List<Plan> inputs() {
            return List.of(input);
        }

        @Override
        public String words() {
            return filter == null ? "" : "filter";
        }
    }

    /** Pairs the rows whose last {@code keys} columns are equal, and leaves those columns out. A side that is kept needs no partner. */
    record Join(Plan left, Plan right, int keys, boolean keepsLeft, boolean keepsRight) implements Plan {
        @Override
        public List<Slot> slots() {
            return inputs().stream()
                    .map(Plan::slots)
                    .flatMap(slots -> slots.stream().limit(slots.size() - keys))
                    .toList();
        }

        @Override
        public List<Plan> inputs() {
            return List.of(left, right);
        }

        @Override
        public String words() {
            return (keepsLeft && keepsRight ? "full" : keepsLeft ? "left" : keepsRight ? "right" : "inner") + " join";
        }
    }

    /** Groups by the first {@code keys} columns, and gives those and then the calls. */
    record Aggregate(Plan input, int keys, List<Call> calls, List<Slot> slots) implements Plan {
        @Override
        public List<Plan> inputs() {
            return List.of(input);
        }

        @Override
        public String words() {
            return calls.isEmpty()
                    ? "distinct"
                    : calls.stream()
                            .map(call -> call.fold().name().toLowerCase(Locale.ROOT))
                            .distinct()
                            .collect(Collectors.joining(", ", "aggregate (", ")"));
        }
    }

    /** An aggregate function of the values in a column that are not NULL. */
    record Call(Fold fold, int column, boolean distinct) {}

    /** The aggregate functions that can take a value back. */
    enum Fold {
        COUNT,
        SUM,
        AVG,
        MIN,
        MAX
    }

    /** The rows of all the inputs, which have the same types. */
    record Union(List<Plan> inputs) implements Plan {
        @Override
        public List<Slot> slots() {
            return inputs.get(0).slots();
        }

        @Override
        public String words() {
            return "union";
        }
    }
}
