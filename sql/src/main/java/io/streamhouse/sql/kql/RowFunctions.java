package io.streamhouse.sql.kql;

import java.util.List;

/** The functions that look at other rows, in the rows' order. */
record RowFunctions(Stage stage) {
    static final List<String> NAMES =
            List.of("next", "prev", "row_cumsum", "row_number", "row_rank_dense", "row_rank_min");

    private static final String SO_FAR = " ROWS UNBOUNDED PRECEDING)";

    Value call(String name, List<Value> arguments) {
        String order = "ORDER BY " + stage.number();
        if (name.equals("prev") || name.equals("next")) {
            return neighbour(name.equals("prev") ? "lag(" : "lead(", Calls.counted(arguments, 1, 3), order);
        }
        Calls.counted(arguments, name.equals("row_number") ? 0 : 1, 2);
        String over = " OVER (" + (arguments.size() < 2 ? "" : partition(arguments.get(1), order)) + order;
        Value first = arguments.isEmpty() ? Value.of(1) : arguments.get(0);
        if (name.equals("row_number")) {
            return stage.hoist(
                    Type.LONG,
                    "row_number()" + over + ") - 1 + "
                            + Conversions.require(Type.LONG, first).sql());
        }
        if (name.equals("row_cumsum")) {
            Value term = first.type() == Type.TIMESPAN ? first : Registry.call("+", first, Value.of(0));
            String sum = "coalesce(sum(" + term.sql() + ")" + over + SO_FAR + ", 0)";
            return stage.hoist(
                    term.type(), term.type() == Type.DECIMAL ? sum : "CAST(" + sum + " AS " + term.type().sql + ")");
        }
        String term =
                stage.hoist(first.type(), Conversions.comparable(first).sql()).sql();
        String number = "row_number()" + over + ")";
        Value start = stage.hoist(
                Type.LONG,
                "CASE WHEN " + number + " = 1 OR " + term + " IS DISTINCT FROM lag(" + term + ")" + over + ") THEN "
                        + number + " END");
        return stage.hoist(
                Type.LONG, (name.equals("row_rank_min") ? "max(" : "count(") + start.sql() + ")" + over + SO_FAR);
    }

    private String partition(Value restart, String order) {
        String starts = "count(CASE WHEN "
                + Conversions.require(Type.BOOL, restart).sql() + " THEN 1 END) OVER (" + order + SO_FAR;
        return "PARTITION BY " + stage.hoist(Type.LONG, starts).sql() + " ";
    }

    private Value neighbour(String function, List<Value> arguments, String order) {
        Value value = arguments.get(0);
        Value offset = arguments.size() > 1 ? Conversions.require(Type.LONG, arguments.get(1)) : Value.of(1);
        Value fallback = arguments.size() > 2
                ? Conversions.declared(value.type(), arguments.get(2))
                : Value.absent(value.type());
        return stage.hoist(
                value.type(),
                function + value.sql() + ", " + offset.sql() + ", " + fallback.sql() + ") OVER (" + order + ")");
    }
}
