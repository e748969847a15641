package io.streamhouse.sql.kql;

import io.streamhouse.sql.kql.grammar.KqlParser.ApplyContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ExpansionContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ExpansionsContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ItemContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.TerminalNode;

/** {@code mv-expand} and {@code mv-apply}. */
final class Expansions {
    private Expansions() {}

    /** Several arrays are expanded side by side, and the shorter ones end in nulls. */
    static Rows expand(Scope outer, Rows input, ExpansionsContext written) {
        Translator translator = outer.translator();
        Map<String, String> options = Syntax.options(written.option(), "kind", "bagexpansion", "with_itemindex");
        String entry = Syntax.choice(options, options.containsKey("kind") ? "kind" : "bagexpansion", "bag", "array");
        String limit = written.LONG() == null
                ? ""
                : "[1:"
                        + Literals.typed("long(" + written.LONG().getText() + ")")
                                .sql() + "]";
        Stage stage = new Stage(translator, input.order().serialized() ? translator.numbered(input) : input);
        Names names = new Names();
        Names unnamed = new Names().reserving(input.columns());
        List<Column> elements = new ArrayList<>();
        List<String> lengths = new ArrayList<>();
        for (ExpansionContext expansion : written.expansion()) {
            ItemContext item = expansion.item();
            Value value = outer.on(stage).value(item.expression());
            if (value.type() != Type.DYNAMIC) {
                throw Problem.invalid("only a dynamic value can be expanded", "Make one with parse_json() or split().")
                        .at(item.start);
            }
            Value whole = value.column() == null ? stage.hoist(Type.DYNAMIC, value.sql()) : value;
            Value list = stage.hoist(
                    Type.DYNAMIC,
                    Registry.call("<expand>", whole, whole, Value.of(entry)).sql() + limit);
            String usual = Names.of(item.expression());
            String name = names.of(item, List.of(usual.isEmpty() ? unnamed.unique("") : usual))
                    .get(0);
            elements.add(translator.define(name, Type.DYNAMIC, "unnest(" + list.sql() + ")"));
            lengths.add("len(" + list.sql() + ")");
        }
        Column index = translator.define("", Type.LONG, "unnest(range(greatest(" + String.join(", ", lengths) + ")))");
        Rows arrays = stage.settled();
        List<Rows.Key> keys = new ArrayList<>();
        arrays.order().keys().forEach(key -> keys.add(new Rows.Key(key.column(), " ASC")));
        keys.add(new Rows.Key(index, " ASC"));
        Rows expanded = arrays.with(Stream.concat(stage.input().columns().stream(), elements.stream())
                        .toList())
                .ordered(new Rows.Order(keys, arrays.order().serialized()))
                .settled();
        List<Column> added = new ArrayList<>();
        for (int place = 0; place < elements.size(); place++) {
            TerminalNode typed = written.expansion(place).TYPED();
            Type type = typed == null ? Type.DYNAMIC : Literals.type(Literals.typed(typed.getText()));
            added.add(translator.define(
                    elements.get(place).name(),
                    Conversions.to(type, elements.get(place).settled().value())));
        }
        String indexName = options.get("with_itemindex");
        if (indexName != null) {
            added.add(index.settled().named(names.unique(indexName)));
        }
        return expanded.with(Projections.extended(stage.input().columns(), added));
    }

    /** The operators run on the expansion of each row by itself, as a lateral subquery. */
    static Rows apply(Scope scope, Rows input, ApplyContext apply) {
        Translator translator = scope.translator();
        Rows outer = translator.renumbered(input);
        Rows one = Rows.of(
                "(SELECT 1)",
                outer.columns().stream()
                        .map(column -> column.copied(translator.id()))
                        .toList(),
                Rows.Order.NONE);
        Rows expanded = expand(scope, one, apply.expansions());
        Rows.Key index = expanded.order().keys().get(0);
        Rows inner = Operators.apply(
                new Scope(translator, scope.bindings(), scope.stage(), true),
                expanded.ordered(Rows.Order.byNumber(index.column())),
                apply.operator());
        Rows applied = translator.renumbered(inner);
        boolean ordered = outer.order().serialized();
        List<Rows.Key> keys = Stream.concat(outer.order().keys().stream(), applied.order().keys().stream())
                .map(key -> key.direction().isEmpty() ? new Rows.Key(key.column(), " ASC") : key)
                .toList();
        return Rows.of(
                outer.subquery() + " CROSS JOIN LATERAL " + applied.subquery(),
                Projections.extended(outer.columns(), applied.columns()),
                new Rows.Order(keys, ordered));
    }
}
