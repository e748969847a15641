package io.streamhouse.sql.view;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sql.Calculator;
import io.streamhouse.sql.Result;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How a view is kept.
 *
 * @param plan null if it is recomputed
 * @param reason why it is, to follow "because"
 * @param drifts whether its result may change while its tables' rows stay the same
 */
public record Strategy(@Nullable Plan plan, @Nullable String reason, boolean drifts) {
    public static Strategy recomputed(String reason, boolean drifts) {
        return new Strategy(null, reason, drifts);
    }

    /**
     * For a query that has passed the checks of any query, and that reads only present rows.
     *
     * @param columns as the query gives them
     * @param wanted the places of those that the view has
     */
    public static Strategy of(
            String query, List<Result.Field> columns, List<Integer> wanted, Function<TableReference, Table> tables) {
        boolean drifts = true;
        try (Calculator calculator = new Calculator()) {
            Expressions expressions = new Expressions(calculator);
            FunctionTraits functions = FunctionTraits.of(calculator);
            JsonNode root = expressions.query(query);
            functions.unstableIn(root).ifPresent(name -> {
                throw new NotIncremental(name + " changes while no table does");
            });
            NotIncremental.unless(root.findValues("sample_size").isEmpty(), "it takes a sample");
            drifts = false;
            Trees.expressions(root).forEach(node -> Obstacles.checkExpression(node, functions));
            Plan plan = new Planner(expressions, functions, tables, root)
                    .query(root, Map.of())
                    .plan();
            NotIncremental.unless(
                    plan.slots().stream()
                            .map(Plan.Slot::type)
                            .toList()
                            .equals(columns.stream().map(Result.Field::type).toList()),
                    "its steps, taken alone, would give other types");
            return new Strategy(
                    expressions.compute(
                            plan, null, wanted.stream().map(at -> "c" + at).toList()),
                    null,
                    false);
        } catch (NotIncremental obstacle) {
            return recomputed(requireNonNull(obstacle.getMessage()), drifts);
        } catch (UncheckedIOException tooDeep) {
            return recomputed("it nests too deeply", drifts);
        } catch (StreamhouseException e) {
            if (e.code() != ErrorCode.QUERY_FAILED) {
                throw e;
            }
            return recomputed("one of its expressions cannot be evaluated row by row (" + e.getMessage() + ")", drifts);
        }
    }

    /** The plan's steps, each indented under the one that it feeds. */
    public List<String> steps() {
        List<String> lines = new ArrayList<>();
        if (plan != null) {
            addSteps(plan, "  ", lines);
        }
        return lines;
    }

    private static void addSteps(Plan step, String indent, List<String> lines) {
        boolean shown = !step.words().isEmpty();
        if (shown) {
            lines.add(indent + step.words());
        }
        step.inputs().forEach(input -> addSteps(input, shown ? indent + "  " : indent, lines));
    }
}
