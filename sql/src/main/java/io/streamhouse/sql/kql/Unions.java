package io.streamhouse.sql.kql;

import io.streamhouse.sql.kql.grammar.KqlParser.MemberContext;
import io.streamhouse.sql.kql.grammar.KqlParser.NameContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PostfixContext;
import io.streamhouse.sql.kql.grammar.KqlParser.UnionContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code union}. Columns are matched by name and type. */
final class Unions {
    private record Slot(String name, Type type) {
        static Slot of(Column column) {
            return new Slot(column.name(), column.type());
        }
    }

    private Unions() {}

    static Rows of(Scope scope, @Nullable Rows piped, UnionContext union) {
        Map<String, String> options = Syntax.options(union.option(), "kind", "withsource", "isfuzzy");
        boolean inner = Syntax.choice(options, "kind", "outer", "inner").equals("inner");
        Syntax.choice(options, "isfuzzy", "false");
        List<Rows> parts = new ArrayList<>();
        List<String> sources = new ArrayList<>();
        if (piped != null) {
            parts.add(piped.settled());
            sources.add("union_arg0");
        }
        for (MemberContext member : union.member()) {
            if (member.wildcard != null) {
                throw Problem.unsupported("a wildcard in union").at(member.wildcard);
            }
            PostfixContext operand = member.postfix();
            boolean named = operand.name() != null;
            NameContext table = operand.access().isEmpty()
                    ? operand.name()
                    : operand.access(0).name();
            sources.add(named && table != null ? Syntax.name(table) : "union_arg" + parts.size());
            parts.add(scope.rows(operand).settled());
            scope.translator().spend(parts.get(parts.size() - 1).subquery().length());
        }
        Set<Slot> slots = new LinkedHashSet<>();
        parts.forEach(part -> part.columns().forEach(column -> slots.add(Slot.of(column))));
        Rows.requireFew(slots.size());
        if (inner) {
            parts.forEach(part ->
                    slots.retainAll(part.columns().stream().map(Slot::of).collect(Collectors.toSet())));
        }
        String source = options.get("withsource");
        List<Column> columns = columns(scope.translator(), source, slots);
        StringJoiner selects = new StringJoiner(" UNION ALL ", "(", ")");
        for (int index = 0; index < parts.size(); index++) {
            Rows part = parts.get(index);
            Map<Slot, Column> own = part.columns().stream().collect(Collectors.toMap(Slot::of, column -> column));
            Stream<Value> values = Stream.concat(
                    source == null ? Stream.of() : Stream.of(Value.of(sources.get(index))),
                    slots.stream()
                            .map(slot -> own.containsKey(slot) ? own.get(slot).value() : Value.absent(slot.type())));
            selects.add(
                    "SELECT " + values.map(Value::sql).collect(Collectors.joining(", ")) + " FROM " + part.subquery());
            Translator.requireShort(selects.length());
        }
        String ids = columns.stream().map(Column::id).collect(Collectors.joining(", "));
        return Rows.of(selects + " AS t(" + ids + ")", columns, Rows.Order.NONE);
    }

    /** Columns with one name and several types get the type after the name. */
    private static List<Column> columns(Translator translator, @Nullable String source, Set<Slot> slots) {
        Map<String, Long> types = slots.stream().collect(Collectors.groupingBy(Slot::name, Collectors.counting()));
        Names names = new Names();
        Map<String, String> plain = new HashMap<>();
        types.forEach((name, count) -> plain.put(name, count == 1 ? names.unique(name) : ""));
        List<Column> columns = new ArrayList<>();
        if (source != null) {
            columns.add(translator.define(names.unique(source), Type.STRING, "").settled());
        }
        for (Slot slot : slots) {
            String name = plain.getOrDefault(slot.name(), "");
            columns.add(translator
                    .define(name.isEmpty() ? names.unique(slot.name() + "_" + slot.type()) : name, slot.type(), "")
                    .settled());
        }
        if (columns.isEmpty()) {
            throw Problem.invalid("the tables have no column in common", "Use kind=outer.");
        }
        return columns;
    }
}
