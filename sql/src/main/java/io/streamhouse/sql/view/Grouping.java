package io.streamhouse.sql.view;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.sql.view.Plan.Fold;
import io.streamhouse.sql.view.Plan.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The groups and aggregate functions of one SELECT. */
final class Grouping {
    private static final Map<String, Fold> FOLDS = Map.of(
            "count",
            Fold.COUNT,
            "count_star",
            Fold.COUNT,
            "sum",
            Fold.SUM,
            "avg",
            Fold.AVG,
            "mean",
            Fold.AVG,
            "min",
            Fold.MIN,
            "bool_and",
            Fold.MIN,
            "max",
            Fold.MAX,
            "bool_or",
            Fold.MAX);
    private static final Set<DataType> NUMBERS =
            Set.of(Primitive.SMALLINT, Primitive.INTEGER, Primitive.BIGINT, Primitive.REAL, Primitive.DOUBLE);

    private final Expressions expressions;
    private final FunctionTraits functions;
    private final List<JsonNode> keys;
    private final List<JsonNode> calls = new ArrayList<>();

    Grouping(Expressions expressions, FunctionTraits functions, List<JsonNode> keys) {
        this.expressions = expressions;
        this.functions = functions;
        this.keys = keys;
    }

    static void requireKnown(String aggregate) {
        NotIncremental.unless(FOLDS.containsKey(aggregate), aggregate + "() cannot take back a row that is deleted");
    }

    /** The same value, from the places of {@link #plan}. */
    JsonNode lift(JsonNode resolved) {
        return Trees.rewrite(resolved, node -> {
            JsonNode plain = Trees.named(node, "");
            if (functions.isAggregate(plain)) {
                if (!calls.contains(plain)) {
                    calls.add(plain);
                }
                return Trees.column(keys.size() + calls.indexOf(plain));
            }
            if (Trees.places(plain).getCount() > 0 && keys.contains(plain)) {
                return Trees.column(keys.indexOf(plain));
            }
            NotIncremental.unless(Trees.place(node) < 0, "a column is not written as it is in GROUP BY");
            return null;
        });
    }

    /** The keys, and then the calls that have been lifted. */
    Plan plan(Plan input) {
        List<String> columns = new ArrayList<>(expressions.texts(keys));
        List<Plan.Call> folds = new ArrayList<>();
        List<String> results = new ArrayList<>();
        for (JsonNode call : calls) {
            String argument = argument(call);
            if (!columns.contains(argument)) {
                columns.add(argument);
            }
            Fold fold = requireNonNull(FOLDS.get(Trees.function(call)));
            folds.add(new Plan.Call(
                    fold, columns.indexOf(argument), call.path("distinct").asBoolean()));
            results.add(fold + "(c" + columns.indexOf(argument) + ")");
        }
        Plan rows = expressions.compute(input, null, columns);
        folds.forEach(call -> check(call, rows.slots().get(call.column())));
        return grouped(
                rows,
                keys.size(),
                folds,
                expressions.types(rows.slots(), results, "").stream()
                        .map(Expressions::slot)
                        .toList());
    }

    static Plan distinct(Plan input) {
        return grouped(input, input.slots().size(), List.of(), List.of());
    }

    private static Plan grouped(Plan input, int keys, List<Plan.Call> calls, List<Slot> results) {
        List<Slot> keySlots = input.slots().subList(0, keys);
        Expressions.requireComparable(keySlots);
        return new Plan.Aggregate(
                input,
                keys,
                calls,
                Stream.concat(keySlots.stream().map(slot -> slot.identifying(true)), results.stream())
                        .toList());
    }

    /** NULL for a row that the call leaves out. */
    private String argument(JsonNode call) {
        JsonNode arguments = call.path("children");
        NotIncremental.unless(arguments.size() < 2, Trees.function(call) + "() has several arguments");
        String value = arguments.isEmpty() ? "true" : expressions.text(arguments.get(0));
        return call.hasNonNull("filter")
                ? "CASE WHEN " + expressions.text(call.path("filter")) + " THEN " + value + " END"
                : value;
    }

    private static void check(Plan.Call call, Slot argument) {
        if (call.fold() == Fold.SUM || call.fold() == Fold.AVG) {
            NotIncremental.unless(
                    argument.stored() instanceof DataType.Decimal || NUMBERS.contains(argument.stored()),
                    "it adds up values of the type " + argument.type());
        } else if (call.fold() != Fold.COUNT || call.distinct()) {
            Expressions.requireComparable(List.of(argument));
        }
    }
}
