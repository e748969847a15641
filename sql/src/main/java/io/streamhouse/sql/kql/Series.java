package io.streamhouse.sql.kql;

import io.streamhouse.sql.kql.grammar.KqlParser.ExpressionContext;
import io.streamhouse.sql.kql.grammar.KqlParser.MakeSeriesContext;
import java.util.ArrayList;
import java.util.List;

/** {@code make-series}. */
final class Series {
    private Series() {}

    static Rows make(Scope outer, Rows input, MakeSeriesContext series) {
        Translator translator = outer.translator();
        boolean nonEmpty = Syntax.choice(Syntax.options(series.option(), "kind"), "kind", "default", "nonempty")
                .equals("nonempty");
        if (nonEmpty && (series.from == null || series.to == null || series.items() != null)) {
            throw Problem.unsupported("kind=nonempty with by, or without from and to,");
        }
        String axisName = Syntax.name(series.axis);
        Stage stage = new Stage(translator, input);
        Value axis = Problem.at(
                series.axis.start, () -> stage.input().column(axisName).value());
        Value step = Sources.step(outer.value(series.step));
        if (step.constant() instanceof Number size && size.doubleValue() < 0) {
            throw Problem.invalid("the step is negative", "Give a positive one.");
        }
        Value start = series.from == null ? least(stage, Registry.call("bin", axis, step)) : outer.value(series.from);
        Value index = Registry.call("<steps>", axis, start, step);
        Value count = Registry.call(
                "<length>",
                series.to == null
                        ? stage.hoist(Type.LONG, "max(" + index.sql() + ") OVER () + 1")
                        : Registry.call("-", Registry.call("<steps>", start, outer.value(series.to), step)));
        Value within = Predicates.joined(
                "AND",
                List.of(
                        Predicates.binary(">=", axis, start),
                        series.to == null
                                ? Value.of(Type.BOOL, "true")
                                : Predicates.binary("<", axis, outer.value(series.to))));

        Grouping grouping = new Grouping(outer, stage.settled().where(within.condition())).keys(series.items());
        Value first = start.fixed() ? start : grouping.key("", start).value();
        Value length = count.fixed() ? count : grouping.key("", count).value();
        Column place = grouping.key("", index);
        series.series().forEach(each -> grouping.result(each.item()));
        Stage points = new Stage(translator, grouping.rows());
        List<Column> all = points.input().columns();
        List<Column> keys = all.subList(0, all.indexOf(place));
        List<Column> values = all.subList(keys.size() + 1, all.size());
        if (values.size() != series.series().size()) {
            throw Problem.unsupported("an aggregate of several columns in make-series");
        }

        // Each point brings the defaults for the gap before it.
        String window = Grouping.groupBy(keys).replace(" GROUP BY ", "PARTITION BY ") + " ORDER BY " + place.id();
        Value gap = points.hoist(Type.LONG, place.id() + " - 1 - lag(" + place.id() + ", 1, -1) OVER (" + window + ")");
        List<Column> columns = new ArrayList<>(keys);
        for (int number = 0; number < values.size(); number++) {
            Value value = values.get(number).value();
            ExpressionContext written = series.series(number).expression();
            Value fallback = written == null ? Value.of(0) : outer.value(written);
            String filler = Conversions.to(
                            Type.DYNAMIC,
                            fallback.type().widensTo(value.type()) ? Conversions.to(value.type(), fallback) : fallback)
                    .sql();
            String run = "list_concat(list_resize(CAST([] AS JSON[]), %s, %s), [%s])"
                    .formatted(
                            gap.sql(),
                            filler,
                            Conversions.to(Type.DYNAMIC, value).sql());
            columns.add(translator.define(
                    values.get(number).name(),
                    Type.DYNAMIC,
                    "to_json(list_resize(coalesce(flatten(list(%s ORDER BY %s)), []), %s, %s))"
                            .formatted(run, place.id(), length.sql(), filler)));
        }
        columns.add(translator.define(grouping.names().unique(axisName), Sources.sequence(first, step, length)));
        String having = nonEmpty || !keys.isEmpty() ? "" : " HAVING count(*) > 0";
        Rows grouped = points.settled()
                .grouped(Grouping.groupBy(keys) + having, columns, Rows.Order.NONE)
                .settled();
        return grouped.with(grouped.columns().stream()
                .filter(column -> !column.name().isEmpty())
                .toList());
    }

    private static Value least(Stage stage, Value value) {
        return stage.hoist(value.type(), "min(" + value.sql() + ") OVER ()");
    }
}
