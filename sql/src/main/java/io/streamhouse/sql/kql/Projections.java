package io.streamhouse.sql.kql;

import io.streamhouse.sql.kql.grammar.KqlParser.CallContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ItemContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ItemsContext;
import io.streamhouse.sql.kql.grammar.KqlParser.NameContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PatternContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PickContext;
import io.streamhouse.sql.kql.grammar.KqlParser.RenamingContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** The operators that choose and compute columns. */
final class Projections {
    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final int WIDEST_NUMBER = 40;

    private Projections() {}

    static Rows print(Scope scope, ItemsContext items) {
        Stage stage = Stage.none(scope.translator());
        List<Column> columns = computed(scope.on(stage), items, new Names(), index -> "print_" + index);
        return scope.translator().numbered(stage.result(columns));
    }

    static Rows project(Scope scope, Rows input, ItemsContext items) {
        Rows picked = picked(input, items);
        if (picked != null) {
            return picked;
        }
        Stage stage = new Stage(scope.translator(), input);
        return stage.result(computed(
                scope.on(stage),
                items,
                new Names(),
                index -> Names.of(items.item(index).expression())));
    }

    /** Null unless the items only name columns, which needs no further SELECT even after a limit. */
    private static @Nullable Rows picked(Rows input, ItemsContext items) {
        List<Column> columns = new ArrayList<>();
        for (ItemContext item : items.item()) {
            Column column = input.find(item.expression());
            if (column == null
                    || !item.name().isEmpty()
                    || columns.contains(column)
                    || !input.grouping().isEmpty()) {
                return null;
            }
            columns.add(column);
        }
        return input.with(columns);
    }

    static Rows extend(Scope scope, Rows input, ItemsContext items) {
        Stage stage = new Stage(scope.translator(), input);
        Names unnamed = new Names().reserving(input.columns());
        List<Column> added = computed(scope.on(stage), items, new Names(), index -> {
            String name = Names.of(items.item(index).expression());
            return name.isEmpty() && items.item(index).name().isEmpty() ? unnamed.unique("") : name;
        });
        return stage.result(extended(stage.input().columns(), added));
    }

    /** A new column takes the place of one with its name, or else comes last. */
    static List<Column> extended(List<Column> columns, List<Column> added) {
        Map<String, Column> byName = new LinkedHashMap<>();
        Stream.concat(columns.stream(), added.stream()).forEach(column -> byName.put(column.name(), column));
        return List.copyOf(byName.values());
    }

    private static List<Column> computed(Scope scope, ItemsContext items, Names names, IntFunction<String> usual) {
        List<Column> columns = new ArrayList<>();
        List<ItemContext> all = items.item();
        Rows.requireFew(all.size());
        for (int index = 0; index < all.size(); index++) {
            ItemContext item = all.get(index);
            List<Aggregates.Output> outputs = sortedTogether(scope, Syntax.call(item.expression()));
            if (outputs.isEmpty()) {
                outputs = List.of(new Aggregates.Output(usual.apply(index), scope.value(item.expression())));
            }
            List<String> named =
                    names.of(item, outputs.stream().map(Aggregates.Output::name).toList());
            for (int place = 0; place < named.size(); place++) {
                columns.add(
                        scope.stage().add(named.get(place), outputs.get(place).value()));
            }
        }
        return columns;
    }

    /** Given several arrays, {@code array_sort_asc} and {@code array_sort_desc} give as many columns. Empty for any other call. */
    private static List<Aggregates.Output> sortedTogether(Scope scope, @Nullable CallContext call) {
        if (call == null || !Syntax.name(call.name()).matches("array_sort_(asc|desc)")) {
            return List.of();
        }
        List<Value> arrays =
                Problem.at(call.start, () -> Calls.sorted(Syntax.name(call.name()), scope.arguments(call)));
        if (arrays.size() == 1) {
            return List.of();
        }
        return IntStream.range(0, arrays.size())
                .mapToObj(index -> new Aggregates.Output(
                        Names.of(call.argument(index)).replaceFirst("^$", "array" + index) + "_sorted",
                        arrays.get(index)))
                .toList();
    }

    static Rows rename(Rows input, List<RenamingContext> renamings) {
        Map<Column, NameContext> wanted = new HashMap<>();
        for (RenamingContext renaming : renamings) {
            Column old = Problem.at(renaming.name(1).start, () -> input.column(Syntax.name(renaming.name(1))));
            if (wanted.put(old, renaming.name(0)) != null) {
                throw Problem.invalid("this column is renamed twice", "Copy it with extend.")
                        .at(renaming.start);
            }
        }
        Names names = new Names()
                .reserving(input.columns().stream()
                        .filter(column -> !wanted.containsKey(column))
                        .toList());
        return input.with(input.columns().stream()
                .map(column -> wanted.containsKey(column) ? column.named(names.given(wanted.get(column))) : column)
                .toList());
    }

    /** {@code project-away}, {@code project-keep} and {@code project-reorder}. */
    static Rows pick(Translator translator, Rows input, PickContext pick) {
        Rows rows = input.settled();
        String operator = pick.start.getText();
        Set<Column> matched = new LinkedHashSet<>();
        for (PatternContext pattern : pick.pattern()) {
            translator.spend((long) rows.columns().size() * pattern.getText().length());
            matched.addAll(
                    Problem.at(pattern.start, () -> matching(rows, pattern, operator.equals("project-reorder"))));
        }
        List<Column> columns = operator.equals("project-reorder")
                ? Stream.concat(matched.stream(), rows.columns().stream())
                        .distinct()
                        .toList()
                : rows.columns().stream()
                        .filter(column -> matched.contains(column) == operator.equals("project-keep"))
                        .toList();
        if (columns.isEmpty()) {
            throw Problem.invalid("no column is left", "Keep at least one.");
        }
        return rows.with(columns);
    }

    private static List<Column> matching(Rows rows, PatternContext pattern, boolean ordered) {
        List<ParseTree> pieces = new ArrayList<>(pattern.children);
        String direction = "";
        if (ordered
                && pieces.size() > 1
                && pieces.get(pieces.size() - 1).getText().matches("(granny-)?(asc|desc)")) {
            Token last = pattern.stop;
            if (last.getInputStream()
                    .getText(Interval.of(last.getStartIndex() - 1, last.getStartIndex() - 1))
                    .isBlank()) {
                direction = pieces.remove(pieces.size() - 1).getText();
            }
        }
        List<String> parts = new ArrayList<>(List.of(""));
        for (ParseTree piece : pieces) {
            String text = piece instanceof NameContext name ? Syntax.name(name) : piece.getText();
            parts.add(piece.getText().equals("*") ? "" : parts.remove(parts.size() - 1) + text);
        }
        if (parts.size() == 1) {
            return List.of(rows.column(parts.get(0)));
        }
        Comparator<Column> byName =
                Comparator.comparing(direction.startsWith("granny") ? Projections::withPaddedNumbers : Column::name);
        Stream<Column> found = rows.columns().stream().filter(column -> matches(column.name(), parts));
        return (direction.isEmpty() ? found : found.sorted(direction.endsWith("asc") ? byName : byName.reversed()))
                .toList();
    }

    private static String withPaddedNumbers(Column column) {
        return DIGITS.matcher(column.name())
                .replaceAll(number ->
                        "0".repeat(Math.max(0, WIDEST_NUMBER - number.group().length())) + number.group());
    }

    /** Anything may stand between the parts. */
    private static boolean matches(String name, List<String> parts) {
        int at = name.startsWith(parts.get(0)) ? parts.get(0).length() : -1;
        for (String part : parts.subList(1, parts.size() - 1)) {
            int found = at < 0 ? -1 : name.indexOf(part, at);
            at = found < 0 ? -1 : found + part.length();
        }
        return at >= 0 && name.substring(at).endsWith(parts.get(parts.size() - 1));
    }
}
