package io.streamhouse.sql.kql;

import io.streamhouse.sql.kql.grammar.KqlParser.ArgumentContext;
import io.streamhouse.sql.kql.grammar.KqlParser.CallContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ExpressionContext;
import io.streamhouse.sql.kql.grammar.KqlParser.LetContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PipelineContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PostfixContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What names mean at one place of a query.
 *
 * @param stage the rows whose columns can be named, which come before the bindings
 * @param perRow whether this is the body of a function that was given a column
 */
record Scope(Translator translator, @Nullable Binding bindings, Stage stage, boolean perRow) {
    private static final int MOST_BINDINGS = 1_000;

    record Binding(String name, Meaning meaning, @Nullable Binding earlier, int count) {}

    /** What a name that is not known is taken for. */
    enum Want {
        VALUE,
        TABLE,
        EITHER
    }

    static Scope root(Translator translator) {
        return new Scope(translator, null, Stage.none(translator), false);
    }

    Scope on(Stage other) {
        return new Scope(translator, bindings, other, perRow);
    }

    Scope outside() {
        return on(Stage.none(translator));
    }

    Scope with(String name, Meaning meaning) {
        int count = bindings == null ? 1 : bindings.count() + 1;
        if (count > MOST_BINDINGS) {
            throw Problem.tooLarge("more than " + MOST_BINDINGS + " names are bound");
        }
        return new Scope(translator, new Binding(name, meaning, bindings, count), stage, perRow);
    }

    /** A function sees only the names before it, so none can call itself. */
    Scope after(List<LetContext> lets) {
        Scope scope = this;
        for (LetContext let : lets) {
            Scope before = scope;
            scope = Problem.at(
                    let.start,
                    () -> before.with(
                            Syntax.name(let.name()),
                            let.lambda() == null
                                    ? before.meaning(let.pipeline(), Want.EITHER)
                                    : new UserFunction(let.lambda(), before)));
        }
        return scope;
    }

    @Nullable
    Meaning bound(String name) {
        Binding binding = bindings;
        translator.spend(binding == null ? 0 : binding.count());
        while (binding != null && !binding.name().equals(name)) {
            binding = binding.earlier();
        }
        return binding == null ? null : binding.meaning();
    }

    Rows rows(PipelineContext pipeline) {
        return Problem.at(
                pipeline.start, () -> outside().meaning(pipeline, Want.TABLE).asRows());
    }

    Rows rows(PostfixContext operand) {
        return Problem.at(
                operand.start,
                () -> new Expressions(outside()).operand(operand, Want.TABLE).asRows());
    }

    Value value(ExpressionContext expression) {
        return new Expressions(this).value(expression);
    }

    Value value(ArgumentContext argument) {
        if (argument.pipeline() == null || argument.name() != null) {
            throw Problem.syntax("this function takes no * and no named argument")
                    .at(argument.start);
        }
        return Problem.at(
                argument.start, () -> meaning(argument.pipeline(), Want.VALUE).asValue());
    }

    List<Value> arguments(CallContext call) {
        return call.argument().stream().map(this::value).toList();
    }

    Meaning meaning(PipelineContext pipeline, Want want) {
        return translator.nested(() -> {
            if (pipeline.expression() != null && pipeline.operator().isEmpty()) {
                return new Expressions(this).meaning(pipeline.expression(), want);
            }
            Scope scope = outside();
            return Operators.apply(
                    scope, Problem.at(pipeline.start, () -> Sources.of(scope, pipeline)), pipeline.operator());
        });
    }

    /** For a table inside a scalar expression. */
    void requireNoRow() {
        if (perRow) {
            throw Problem.unsupported("a table inside a function that is called for each row");
        }
    }
}
