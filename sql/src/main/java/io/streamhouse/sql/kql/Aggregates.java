package io.streamhouse.sql.kql;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.streamhouse.sql.kql.grammar.KqlParser.ArgumentContext;
import io.streamhouse.sql.kql.grammar.KqlParser.CallContext;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The aggregates that one operator computes. Each becomes a column of the grouping SELECT, and stands for that column. */
final class Aggregates {
    /** One of the values of an aggregate, with its usual name. */
    record Output(String name, Value value) {}

    private static final List<String> WITH_IF =
            List.of(("avg count count_distinct covariance covariancep dcount max min stdev"
                            + " sum take_any variance variancep make_bag make_list make_set")
                    .split(" "));
    private static final List<String> OF_SEVERAL =
            List.of("arg_max", "arg_min", "percentiles", "percentiles_array", "take_any");
    private static final Map<String, String> CONDITIONAL = WITH_IF.stream()
            .collect(Collectors.toMap(name -> name + (name.startsWith("make_") ? "_if" : "if"), name -> name));

    private final Scope scope;
    private final Set<String> keyNames;
    private final List<Column> computed = new ArrayList<>();

    /** The scope is that of the rows before they are grouped. */
    Aggregates(Scope scope, Set<String> keyNames) {
        this.scope = scope;
        this.keyNames = keyNames;
    }

    static Set<String> names() {
        Set<String> names = Registry.AGGREGATES.names();
        names.addAll(OF_SEVERAL);
        names.addAll(CONDITIONAL.keySet());
        return names;
    }

    static boolean has(String name) {
        return !Registry.AGGREGATES.forms(name).isEmpty() || OF_SEVERAL.contains(name) || CONDITIONAL.containsKey(name);
    }

    List<Column> computed() {
        return computed;
    }

    /** For a name outside any aggregate that is no key's. */
    void refuseLoose(String name) {
        scope.stage().input().column(name);
        throw Problem.invalid(
                Problem.shown(name) + " is neither a key nor inside an aggregate",
                "Put it after by, or in take_any().");
    }

    Value one(CallContext call) {
        List<Output> outputs = all(call);
        if (outputs.size() != 1) {
            throw Problem.invalid(
                    "this aggregate gives several columns", "Use it by itself, and compute with them in extend.");
        }
        return outputs.get(0).value();
    }

    List<Output> all(CallContext call) {
        String name = Syntax.name(call.name());
        if (name.startsWith("arg_") || name.equals("take_any")) {
            return ofOneRow(name, call.argument());
        }
        List<Value> arguments = new ArrayList<>(scope.arguments(call));
        if (name.startsWith("percentile")) {
            return percentiles(
                    name,
                    Names.of(call.argument(0)),
                    Calls.counted(arguments, 2, name.equals("percentile") ? 2 : Integer.MAX_VALUE));
        }
        String plain = CONDITIONAL.getOrDefault(name, name);
        String filter = "";
        if (!plain.equals(name)) {
            int place = plain.equals("count") ? 0 : plain.startsWith("covariance") ? 2 : 1;
            Value condition = Calls.counted(arguments, place + 1, place + 2).remove(place);
            filter = " FILTER (WHERE "
                    + Conversions.require(Type.BOOL, condition).condition() + ")";
        }
        return List.of(new Output(usualName(call), apply(plain, arguments, filter)));
    }

    /** Of an aggregate that always gives one column. Empty for any other call. */
    static String usualName(CallContext call) {
        String name = Syntax.name(call.name());
        if (!has(name) || OF_SEVERAL.contains(name) || name.equals("percentile")) {
            return "";
        }
        return name.replaceFirst("^make_(list|set|bag).*", "$1") + "_"
                + (name.equals("countif") ? "" : Names.of(call.argument(0)));
    }

    /** In a template, {@code $F} is where the filter goes and {@code $O} the order. */
    private Value apply(String name, List<Value> arguments, String filter) {
        return Registry.AGGREGATES.choose(name, arguments).apply(arguments, (type, template, converted) -> {
            List<String> texts =
                    new ArrayList<>(converted.stream().map(Value::sql).toList());
            texts.addAll(List.of(filter, order()));
            return compute(
                    type,
                    Template.plainly(
                            template.replace("$F", "$" + (texts.size() - 1)).replace("$O", "$" + texts.size()), texts));
        });
    }

    private String order() {
        return scope.stage().input().order().sql();
    }

    private Value compute(Type type, String sql) {
        scope.translator().spend(sql.length());
        Column column = scope.translator().define("", type, sql);
        computed.add(column);
        Rows.requireFew(computed.size());
        return column.settled().value();
    }

    private List<Output> percentiles(String name, String label, List<Value> arguments) {
        List<Value> ranks = new ArrayList<>();
        for (Value each : arguments.subList(1, arguments.size())) {
            if (each.constant() instanceof ArrayNode several) {
                several.forEach(
                        rank -> ranks.add(Value.literal(Type.REAL, "", rank.isNumber() ? rank.numberValue() : null)));
            } else {
                ranks.add(each);
            }
        }
        List<Output> outputs = new ArrayList<>();
        for (Value rank : ranks) {
            if (!(rank.constant() instanceof Number percent
                    && rank.type().isNumber()
                    && percent.doubleValue() >= 0
                    && percent.doubleValue() <= 100)) {
                throw Problem.invalid("a percentile must be a literal from 0 to 100", "Write one such as 99.9.");
            }
            BigDecimal exact = new BigDecimal(percent.toString()).stripTrailingZeros();
            Value fraction = Value.literal(Type.REAL, exact.movePointLeft(2).toPlainString(), null);
            outputs.add(new Output(
                    "percentile_" + label + "_" + exact.toPlainString().replace('.', '_'),
                    apply("percentile", List.of(arguments.get(0), fraction), "")));
        }
        return name.endsWith("_array")
                ? List.of(new Output(
                        "percentiles_" + label,
                        Registry.call(
                                "pack_array",
                                outputs.stream().map(Output::value).toList())))
                : outputs;
    }

    /** The values are packed, so that they all come from the same row. */
    private List<Output> ofOneRow(String name, List<ArgumentContext> arguments) {
        List<Output> wanted = new ArrayList<>();
        for (ArgumentContext argument : Calls.counted(arguments, name.equals("take_any") ? 1 : 2, Integer.MAX_VALUE)) {
            Rows.requireFew(wanted.size());
            if (argument.pipeline() != null) {
                Value value =
                        scope.meaning(argument.pipeline(), Scope.Want.VALUE).asValue();
                String label = argument.name() == null ? Names.of(argument) : Syntax.name(argument.name());
                wanted.add(new Output(label.isEmpty() ? name.replace("arg_", "") + "_" : label, value));
                continue;
            }
            scope.translator()
                    .spend((long) wanted.size()
                            + scope.stage().input().columns().size());
            Set<String> named = new HashSet<>(keyNames);
            wanted.forEach(each -> named.add(each.name()));
            scope.stage().input().columns().stream()
                    .filter(column -> !named.contains(column.name()))
                    .forEach(column -> wanted.add(new Output(column.name(), column.value())));
        }
        if (wanted.isEmpty() || (wanted.size() == 1 && name.equals("take_any"))) {
            return wanted.stream()
                    .map(each -> new Output(each.name(), apply(name, List.of(each.value()), "")))
                    .toList();
        }
        String row = IntStream.range(0, wanted.size())
                .mapToObj(index ->
                        "v" + index + " := " + wanted.get(index).value().sql())
                .collect(Collectors.joining(", ", "struct_pack(", ")"));
        Value chosen = compute(
                Type.DYNAMIC,
                name.equals("take_any")
                        ? "any_value(" + row + order() + ")"
                        : name + "_nulls_last(" + row + ", "
                                + Conversions.comparable(wanted.get(0).value()).sql() + order() + ")");
        return IntStream.range(0, wanted.size())
                .mapToObj(index -> {
                    Type type = wanted.get(index).value().type();
                    String field = "struct_extract($1, 'v" + index + "')";
                    return new Output(
                            wanted.get(index).name(),
                            Value.of(type, type == Type.STRING ? "coalesce(" + field + ", '')" : field, chosen));
                })
                .toList();
    }
}
