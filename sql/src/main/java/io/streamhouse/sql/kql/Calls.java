package io.streamhouse.sql.kql;

import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.sql.kql.grammar.KqlParser.CallContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PipelineContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds what a call means. The functions here need more than a {@link Signature} can say. */
final class Calls {
    private static final Map<String, BiFunction<Scope, CallContext, Meaning>> OF_TABLES = Map.of(
            "materialize", (scope, call) -> scope.translator().materialized(table(scope, call)),
            "toscalar", Calls::toScalar,
            "table",
                    (scope, call) -> namedTable(
                            scope, counted(scope.arguments(call), 1, 1).get(0).literalText("a table's name")),
            "pack_all", Calls::packAll,
            "column_ifexists", Calls::columnIfExists);

    private static final Map<String, Function<List<Value>, Value>> OF_VALUES = Map.ofEntries(
            Map.entry("case", Calls::cases),
            Map.entry("parse_url", Addresses::url),
            Map.entry("parse_urlquery", Addresses::query),
            Map.entry("parse_ipv4", Addresses::number),
            Map.entry("ipv4_is_in_range", Addresses::isInRange),
            Map.entry("ipv4_is_match", Addresses::isMatch),
            Map.entry("ipv4_is_private", Addresses::isPrivate),
            Map.entry("range", Sources::array),
            Map.entry("array_sort_asc", values -> packed(sorted("array_sort_asc", values))),
            Map.entry("array_sort_desc", values -> packed(sorted("array_sort_desc", values))),
            Map.entry("coalesce", Calls::coalesce),
            Map.entry("bag_pack", Calls::pack),
            Map.entry("pack", Calls::pack),
            Map.entry("extract", Patterns::extract),
            Map.entry("extract_all", Patterns::extractAll),
            Map.entry("extract_json", Calls::extractJson),
            Map.entry("extractjson", Calls::extractJson),
            Map.entry("format_datetime", values -> TimeFormats.format(Type.DATETIME, counted(values, 2, 2))),
            Map.entry("format_timespan", values -> TimeFormats.format(Type.TIMESPAN, counted(values, 2, 2))));

    private Calls() {}

    static Set<String> names() {
        Set<String> names = Registry.SCALARS.names();
        names.addAll(OF_TABLES.keySet());
        names.addAll(OF_VALUES.keySet());
        names.addAll(RowFunctions.NAMES);
        names.add("database");
        return names;
    }

    static Meaning call(Scope scope, CallContext call) {
        String name = Syntax.name(call.name());
        if (scope.bound(name) instanceof UserFunction function) {
            return function.call(scope, null, call.argument());
        }
        if (Aggregates.has(name)) {
            Aggregates aggregates = scope.stage().aggregates();
            if (aggregates == null) {
                throw Problem.invalid(
                        name + " is an aggregate",
                        "Use it in summarize or make-series, and not inside another aggregate.");
            }
            return aggregates.one(call);
        }
        if (RowFunctions.NAMES.contains(name)) {
            return new RowFunctions(scope.stage()).call(name, scope.arguments(call));
        }
        BiFunction<Scope, CallContext, Meaning> ofTables = OF_TABLES.get(name);
        if (ofTables != null) {
            return ofTables.apply(scope, call);
        }
        Function<List<Value>, Value> ofValues = OF_VALUES.get(name);
        if (ofValues != null) {
            return ofValues.apply(scope.arguments(call));
        }
        if (!Character.isLetter(name.charAt(0)) || Registry.SCALARS.forms(name).isEmpty()) {
            throw Problem.unsupported(
                    "the function " + Problem.shown(name) + (name.equals("database") ? " without .table" : ""));
        }
        return Registry.call(name, scope.arguments(call));
    }

    static <T> List<T> counted(List<T> arguments, int least, int most) {
        if (arguments.size() < least || arguments.size() > most) {
            throw Problem.invalid(
                    "this function cannot take " + arguments.size() + " arguments",
                    "Give it " + least
                            + (most == least ? "." : most == Integer.MAX_VALUE ? " or more." : " to " + most + "."));
        }
        return arguments;
    }

    /** Each array in the order that sorts the first. A last argument may say whether nulls come last. */
    static List<Value> sorted(String function, List<Value> arguments) {
        List<Value> arrays = new ArrayList<>(counted(arguments, 1, 64));
        Value nullsLast = arrays.size() > 1 && arrays.get(arrays.size() - 1).type() == Type.BOOL
                ? arrays.remove(arrays.size() - 1)
                : Value.of(Type.BOOL, "true");
        Value order = Registry.call(function.endsWith("asc") ? "<ascending>" : "<descending>", arrays.get(0));
        return arrays.stream()
                .map(array -> Registry.call("<reorder>", array, order, arrays.get(0), nullsLast))
                .toList();
    }

    /** Inside an expression, several results are an array, of which an index picks one. */
    private static Value packed(List<Value> results) {
        return results.size() == 1 ? results.get(0) : Registry.call("pack_array", results);
    }

    private static Rows table(Scope scope, CallContext call) {
        scope.requireNoRow();
        return scope.rows(only(call));
    }

    private static PipelineContext only(CallContext call) {
        PipelineContext pipeline = counted(call.argument(), 1, 1).get(0).pipeline();
        if (pipeline == null) {
            throw Problem.syntax("this function takes no *");
        }
        return pipeline;
    }

    private static Meaning toScalar(Scope scope, CallContext call) {
        scope.requireNoRow();
        Meaning inside = scope.outside().meaning(only(call), Scope.Want.EITHER);
        return inside instanceof Rows rows ? scope.translator().scalar(rows) : inside;
    }

    private static Meaning namedTable(Scope scope, String name) {
        if (name.isEmpty()) {
            throw Problem.syntax("a name cannot be empty");
        }
        Meaning bound = scope.bound(name);
        return bound instanceof UserFunction view
                ? view.call(scope, null, List.of())
                : bound == null ? scope.translator().table(new TableReference(null, name)) : bound;
    }

    private static Value columnIfExists(Scope scope, CallContext call) {
        List<Value> arguments = counted(scope.arguments(call), 2, 2);
        Value column = scope.stage().find(arguments.get(0).literalText("a column's name"));
        return column == null ? arguments.get(1) : column;
    }

    private static Value packAll(Scope scope, CallContext call) {
        List<Value> arguments = counted(scope.arguments(call), 0, 1);
        Value all = pack(scope.stage().input().columns().stream()
                .flatMap(column -> Stream.of(Value.of(column.name()), column.value()))
                .toList());
        return arguments.isEmpty() ? all : Registry.call("<withoutempty>", all, arguments.get(0));
    }

    private static Value pack(List<Value> arguments) {
        if (arguments.size() % 2 != 0) {
            throw Problem.invalid("a key has no value", "Give a key and a value in turn.");
        }
        List<Value> all = IntStream.range(0, arguments.size())
                .mapToObj(index -> index % 2 == 0
                        ? Conversions.require(Type.STRING, arguments.get(index))
                        : Conversions.to(Type.DYNAMIC, arguments.get(index)))
                .toList();
        return Value.of(Type.DYNAMIC, "json_object(" + Template.places(1, all.size(), ", ") + ")", all);
    }

    private static Value cases(List<Value> arguments) {
        int last = counted(arguments, 3, Integer.MAX_VALUE).size() - 1;
        if (last % 2 != 0) {
            throw Problem.invalid(
                    "case has no value for when nothing holds",
                    "Give conditions and values in turn, and one more value.");
        }
        IntPredicate isResult = index -> index % 2 == 1 || index == last;
        Type type = Conversions.common(IntStream.rangeClosed(0, last)
                .filter(isResult)
                .mapToObj(arguments::get)
                .toList());
        StringBuilder template = new StringBuilder("CASE");
        List<Value> all = new ArrayList<>();
        for (int index = 0; index <= last; index++) {
            all.add(Conversions.require(isResult.test(index) ? type : Type.BOOL, arguments.get(index)));
            template.append(index == last ? " ELSE $" : index % 2 == 0 ? " WHEN $" : " THEN $")
                    .append(index + 1);
        }
        return Value.of(type, template + " END", all);
    }

    /** An empty string counts as null. */
    private static Value coalesce(List<Value> arguments) {
        Type type = Conversions.common(counted(arguments, 1, Integer.MAX_VALUE));
        String present = type == Type.STRING
                ? "CASE WHEN $1 <> '' THEN $1 END"
                : type == Type.DYNAMIC ? "CASE WHEN json_type($1) <> 'NULL' THEN $1 END" : "$1";
        List<Value> all = new ArrayList<>();
        arguments.forEach(each -> all.add(Value.of(type, present, Conversions.to(type, each))));
        all.add(Value.absent(type));
        return Value.of(type, "coalesce(" + Template.places(1, all.size(), ", ") + ")", all);
    }

    private static Value extractJson(List<Value> arguments) {
        String path = counted(arguments, 2, 3).get(0).literalText("a path").replaceAll("\\['([^']*)']", ".\"$1\"");
        if (!path.startsWith("$") || path.contains("*")) {
            throw Problem.invalid("this is not a path to one value", "Write one such as $.hosts[1].name.");
        }
        Value found = Value.of(
                Type.DYNAMIC, "json_extract($1, $2)", Registry.call("parse_json", arguments.get(1)), Value.of(path));
        return Conversions.to(arguments.size() > 2 ? Literals.type(arguments.get(2)) : Type.STRING, found);
    }
}
