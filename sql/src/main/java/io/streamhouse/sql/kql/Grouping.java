package io.streamhouse.sql.kql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.sql.kql.grammar.KqlParser.CallContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ItemContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ItemsContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Groups rows, for {@code summarize}, {@code distinct} and {@code make-series}. Keys are added first, and then the results. */
final class Grouping {
    private final Translator translator;
    private final Scope scope;
    private final Names names = new Names();
    private final List<Column> keys = new ArrayList<>();
    private final Set<String> keyNames = new HashSet<>();
    private final List<Column> results = new ArrayList<>();
    private final Aggregates aggregates;

    Grouping(Scope outer, Rows input) {
        translator = outer.translator();
        scope = outer.on(new Stage(translator, input));
        aggregates = new Aggregates(scope, keyNames);
    }

    /** Of the rows before they are grouped. */
    Scope scope() {
        return scope;
    }

    Names names() {
        return names;
    }

    Grouping keys(@Nullable ItemsContext items) {
        for (ItemContext item : items == null ? List.<ItemContext>of() : items.item()) {
            Value value = scope.value(item.expression());
            Problem.at(
                    item.start,
                    () -> key(
                            names.of(item, List.of(Names.of(item.expression()))).get(0), value));
        }
        return this;
    }

    Column key(String name, Value value) {
        Column key = translator.key(name, Conversions.comparable(value));
        keys.add(key);
        keyNames.add(name);
        Rows.requireFew(keys.size());
        return key.settled();
    }

    void result(ItemContext item) {
        CallContext call = Syntax.call(item.expression());
        Rows groups = Rows.of("", keys.stream().map(Column::settled).toList(), Rows.Order.NONE);
        List<Aggregates.Output> outputs = call != null
                        && Aggregates.has(Syntax.name(call.name()))
                        && !(scope.bound(Syntax.name(call.name())) instanceof UserFunction)
                ? Problem.at(call.start, () -> aggregates.all(call))
                : List.of(new Aggregates.Output(
                        Names.of(item.expression()),
                        scope.on(new Stage(translator, groups, aggregates)).value(item.expression())));
        List<String> named =
                names.of(item, outputs.stream().map(Aggregates.Output::name).toList());
        for (int index = 0; index < outputs.size(); index++) {
            results.add(translator.define(named.get(index), outputs.get(index).value()));
        }
    }

    /** The keys, then the results. The groups of numbered rows come in the order of their first rows. */
    Rows rows() {
        Rows input = scope.stage().settled();
        List<Column> computed = new ArrayList<>(keys);
        computed.addAll(aggregates.computed());
        if (computed.isEmpty()) {
            computed.add(translator.define("", Type.LONG, "count(*)"));
        }
        Rows.Order order = input.order().isByNumber() && !keys.isEmpty()
                ? Rows.Order.byNumber(translator.define(
                        "",
                        Type.LONG,
                        "min(" + input.order().keys().get(0).column().id() + ")"))
                : Rows.Order.NONE;
        Map<String, Column> byId =
                aggregates.computed().stream().collect(Collectors.toMap(Column::id, column -> column));
        if (!results.isEmpty() && results.stream().allMatch(result -> byId.containsKey(result.id()))) {
            Stream<Column> named = results.stream()
                    .map(result -> requireNonNull(byId.get(result.id())).named(result.name()));
            return input.grouped(
                    groupBy(keys), Stream.concat(keys.stream(), named).toList(), order);
        }
        return input.grouped(groupBy(keys), computed, order)
                .settled()
                .with(Stream.concat(keys.stream().map(Column::settled), results.stream())
                        .toList());
    }

    static String groupBy(List<Column> keys) {
        return keys.isEmpty() ? "" : keys.stream().map(Column::id).collect(Collectors.joining(", ", " GROUP BY ", ""));
    }
}
