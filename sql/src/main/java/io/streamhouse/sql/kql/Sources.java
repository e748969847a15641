package io.streamhouse.sql.kql;

import io.streamhouse.sql.kql.grammar.KqlParser.DatatableContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PipelineContext;
import io.streamhouse.sql.kql.grammar.KqlParser.RangeContext;
import io.streamhouse.sql.kql.grammar.KqlParser.UnaryContext;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a pipeline starts with. */
final class Sources {
    private Sources() {}

    static Rows of(Scope scope, PipelineContext pipeline) {
        if (pipeline.print() != null) {
            return Projections.print(scope, pipeline.print().items());
        }
        if (pipeline.range() != null) {
            return range(scope, pipeline.range());
        }
        if (pipeline.datatable() != null) {
            return datatable(scope, pipeline.datatable());
        }
        if (pipeline.union() != null) {
            return Unions.of(scope, null, pipeline.union());
        }
        return new Expressions(scope)
                .meaning(pipeline.expression(), Scope.Want.TABLE)
                .asRows();
    }

    static Value step(Value step) {
        if (step.constant() instanceof Number size && size.doubleValue() == 0) {
            throw Problem.invalid("the step is zero", "Give another.");
        }
        return step;
    }

    /** The function {@code range}. */
    static Value array(List<Value> arguments) {
        Value start = Calls.counted(arguments, 2, 3).get(0);
        Value usual =
                start.type().isNumber() || start.type() == Type.DYNAMIC ? Value.of(1) : Literals.typed("time(1h)");
        Value step = step(arguments.size() > 2 ? arguments.get(2) : usual);
        return sequence(start, step, Registry.call("<length>", count(start, arguments.get(1), step)));
    }

    /** A dynamic array of that length. */
    static Value sequence(Value start, Value step, Value length) {
        Value element =
                at(Value.varying(start.type(), "$1"), Value.varying(step.type(), "$2"), Value.varying(Type.LONG, "e$"));
        return Value.of(
                Type.DYNAMIC,
                "to_json(list_transform(range($3), lambda e$: "
                        + Conversions.to(Type.DYNAMIC, element).sql() + "))",
                start,
                step,
                length);
    }

    /** For {@code getschema}. */
    static Rows schema(Translator translator, List<Column> described) {
        List<Column> columns = List.of(
                translator.define("ColumnName", Type.STRING, "").settled(),
                translator.define("ColumnOrdinal", Type.INT, "").settled(),
                translator.define("DataType", Type.STRING, "").settled(),
                translator.define("ColumnType", Type.STRING, "").settled());
        String rows = IntStream.range(0, described.size())
                .mapToObj(index -> "(" + Value.of(described.get(index).name()).sql() + ", " + index + ", 'System."
                        + described.get(index).type().dotNet + "', '"
                        + described.get(index).type() + "')")
                .collect(Collectors.joining(", "));
        String ids = columns.stream().map(Column::id).collect(Collectors.joining(", "));
        return Rows.of("(VALUES " + rows + ") AS t(" + ids + ")", columns, Rows.Order.byNumber(columns.get(1)));
    }

    private static Value count(Value start, Value end, Value step) {
        return Registry.call("+", Registry.call("<steps>", end, start, step), Value.of(1));
    }

    private static Value at(Value start, Value step, Value index) {
        return Registry.call("+", start, Registry.call("*", index, step));
    }

    private static Rows range(Scope scope, RangeContext range) {
        Value start = scope.value(range.expression(0));
        Value step = step(scope.value(range.expression(2)));
        Value count = count(start, scope.value(range.expression(1)), step);
        Column index = scope.translator().define("", Type.LONG, "").settled();
        return Rows.of(
                "range(greatest(" + count.sql() + ", 0)) AS t(" + index.id() + ")",
                List.of(scope.translator().define(Syntax.name(range.name()), at(start, step, index.value()))),
                Rows.Order.byNumber(index));
    }

    private static Rows datatable(Scope scope, DatatableContext table) {
        Names names = new Names();
        List<Column> columns = table.field().stream()
                .map(field -> scope.translator()
                        .define(
                                names.given(field.name()),
                                Problem.at(
                                        field.type().start,
                                        () -> Type.named(field.type().getText())),
                                "")
                        .settled())
                .toList();
        List<UnaryContext> cells = table.unary();
        if (cells.size() % columns.size() != 0) {
            throw Problem.invalid("the last row of the datatable is not whole", "Give a value for each column.")
                    .at(table.stop);
        }
        StringJoiner rows = new StringJoiner(", ");
        for (int first = 0; first < Math.max(1, cells.size()); first += columns.size()) {
            StringJoiner row =
                    new StringJoiner(", ", "(", ")").add(Value.of(first).sql());
            for (int index = 0; index < columns.size(); index++) {
                Type type = columns.get(index).type();
                UnaryContext cell = cells.isEmpty() ? null : cells.get(first + index);
                row.add((cell == null ? Value.absent(type) : cell(scope, type, cell)).sql());
            }
            Translator.requireShort(rows.add(row.toString()).length());
        }
        Column number = scope.translator().define("", Type.LONG, "").settled();
        String ids = columns.stream().map(Column::id).collect(Collectors.joining(", "));
        Rows all = Rows.of(
                "(VALUES " + rows + ") AS t(" + number.id() + ", " + ids + ")", columns, Rows.Order.byNumber(number));
        return cells.isEmpty() ? all.where("false") : all;
    }

    private static Value cell(Scope scope, Type type, UnaryContext cell) {
        return Problem.at(cell.start, () -> Conversions.declared(type, new Expressions(scope).unary(cell)));
    }
}
