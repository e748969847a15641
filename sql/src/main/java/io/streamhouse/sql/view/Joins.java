package io.streamhouse.sql.view;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.streamhouse.catalog.Json;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Plans the joins of one FROM clause. Each condition applies as early as it may, so that a join holds as few rows as it can. */
final class Joins {
    /** A part of the clause. Its columns have the places from {@code first} on. */
    sealed interface Part {
        int first();

        Scope scope();

        default int end() {
            return first() + scope().entries().size();
        }

        default boolean hasAll(JsonNode expression) {
            IntSummaryStatistics places = Trees.places(expression);
            return places.getMin() >= first() && places.getMax() < end();
        }

        default JsonNode own(JsonNode expression) {
            return Trees.shifted(expression, -first());
        }
    }

    record Leaf(int first, Scope scope, Plan plan) implements Part {}

    record Pair(int first, Scope scope, Part left, Part right, boolean keepsLeft, boolean keepsRight, List<JsonNode> on)
            implements Part {}

    private final Expressions expressions;

    Joins(Expressions expressions) {
        this.expressions = expressions;
    }

    /** Of a JOIN node, whose sides are planned. */
    static Pair pair(JsonNode join, Part left, Part right) {
        String type = join.path("join_type").asText();
        String form = join.path("ref_type").asText();
        NotIncremental.unless(List.of("REGULAR", "CROSS").contains(form), "it has a join of the kind " + form);
        NotIncremental.unless(
                List.of("INNER", "LEFT", "RIGHT", "FULL").contains(type), "it has a join of the kind " + type);
        boolean keepsRight = type.equals("RIGHT") || type.equals("FULL");
        List<String> using = Trees.names(join.path("using_columns"));
        NotIncremental.unless(using.isEmpty() || !keepsRight, "it has a " + type + " JOIN with USING in place of ON");
        Scope scope = left.scope().joined(right.scope(), using);
        List<JsonNode> on = new ArrayList<>();
        for (String name : using) {
            ObjectNode equal = Json.MAPPER.createObjectNode();
            equal.put("class", "COMPARISON").put("type", "COMPARE_EQUAL").put("alias", "");
            equal.set("left", left.scope().require(List.of(name)));
            equal.set("right", right.scope().require(List.of(name)));
            on.add(equal);
        }
        if (join.hasNonNull("condition")) {
            on.addAll(Trees.conjuncts(scope.resolve(join.path("condition"), Map.of())));
        }
        return new Pair(left.first(), scope, left, right, type.equals("LEFT") || type.equals("FULL"), keepsRight, on);
    }

    /** The part's rows that meet the conditions. */
    Plan plan(Part part, List<JsonNode> where) {
        if (part instanceof Leaf leaf) {
            return expressions.filter(leaf.plan(), where.stream().map(part::own).toList());
        }
        Pair pair = (Pair) part;
        boolean inner = !pair.keepsLeft() && !pair.keepsRight();
        Side left = new Side(pair.left(), pair.keepsLeft());
        Side right = new Side(pair.right(), pair.keepsRight());
        List<JsonNode> on = new ArrayList<>(pair.on());
        List<JsonNode> after = new ArrayList<>();
        for (JsonNode condition : where) {
            if (!right.kept && left.part.hasAll(condition)) {
                left.filters.add(condition);
            } else if (!left.kept && right.part.hasAll(condition)) {
                right.filters.add(condition);
            } else {
                (inner ? on : after).add(condition);
            }
        }
        List<JsonNode> across = new ArrayList<>();
        on.stream()
                .filter(condition -> !left.takes(condition, right) && !right.takes(condition, left))
                .forEach(across::add);
        Plan leftRows = plan(left.part, left.filters);
        Plan rightRows = plan(right.part, right.filters);
        int guards = left.keys.size();
        for (JsonNode condition : across) {
            if (!addKey(condition, left, leftRows, right, rightRows)) {
                NotIncremental.unless(inner, "an outer join compares its two sides by more than equality");
                after.add(condition);
            }
        }
        NotIncremental.unless(left.keys.size() > guards, "a join has no equality between its two sides");
        Plan joined =
                new Plan.Join(left.keyed(leftRows), right.keyed(rightRows), left.keys.size(), left.kept, right.kept);
        return expressions.filter(joined, after.stream().map(part::own).toList());
    }

    private boolean addKey(JsonNode condition, Side left, Plan leftRows, Side right, Plan rightRows) {
        boolean turned = !left.part.hasAll(condition.path("left"));
        JsonNode ofLeft = condition.path(turned ? "right" : "left");
        JsonNode ofRight = condition.path(turned ? "left" : "right");
        if (!condition.path("type").asText().equals("COMPARE_EQUAL")
                || !left.part.hasAll(ofLeft)
                || !right.part.hasAll(ofRight)) {
            return false;
        }
        String leftText = expressions.text(left.part.own(ofLeft));
        String rightText = expressions.text(right.part.own(ofRight));
        String leftType =
                expressions.types(leftRows.slots(), List.of(leftText), "").get(0);
        String rightType =
                expressions.types(rightRows.slots(), List.of(rightText), "").get(0);
        String common = expressions.commonType(List.of(leftType, rightType));
        // A comparison casts text to the other type, where a union does the opposite.
        boolean textual = Stream.of(leftType, rightType, common).anyMatch(List.of("VARCHAR", "JSON", "BLOB")::contains);
        if (common.endsWith("]") || (textual && !leftType.equals(rightType))) {
            return false;
        }
        left.keys.add(leftType.equals(common) ? leftText : "CAST(" + leftText + " AS " + common + ")");
        right.keys.add(rightType.equals(common) ? rightText : "CAST(" + rightText + " AS " + common + ")");
        return true;
    }

    /** One side of a join, while its conditions are sorted out. */
    private final class Side {
        private final Part part;
        private final boolean kept;
        private final List<JsonNode> filters = new ArrayList<>();
        private final List<String> keys = new ArrayList<>();

        Side(Part part, boolean kept) {
            this.part = part;
            this.kept = kept;
        }

        /** Takes a condition of ON that names this side alone. A kept row that fails it gets a key that matches nothing. */
        boolean takes(JsonNode condition, Side other) {
            if (!part.hasAll(condition)) {
                return false;
            }
            if (kept) {
                keys.add("CASE WHEN " + expressions.text(part.own(condition)) + " THEN true END");
                other.keys.add("true");
            } else {
                filters.add(condition);
            }
            return true;
        }

        Plan keyed(Plan rows) {
            return expressions.compute(
                    rows,
                    null,
                    Stream.concat(Expressions.columns(rows).stream(), keys.stream())
                            .toList());
        }
    }
}
