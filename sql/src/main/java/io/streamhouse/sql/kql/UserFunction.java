package io.streamhouse.sql.kql;

import io.streamhouse.sql.kql.grammar.KqlParser.ArgumentContext;
import io.streamhouse.sql.kql.grammar.KqlParser.FieldContext;
import io.streamhouse.sql.kql.grammar.KqlParser.LambdaContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ParameterContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A function from {@code let}. Each call expands its body. */
record UserFunction(LambdaContext lambda, Scope declared) implements Meaning {
    /** {@code piped} is the input of {@code invoke}. */
    Meaning call(Scope caller, @Nullable Rows piped, List<ArgumentContext> arguments) {
        declared.translator().spend(lambda.stop.getStopIndex() - lambda.start.getStartIndex());
        List<ParameterContext> parameters = lambda.parameter();
        List<String> names =
                parameters.stream().map(each -> Syntax.name(each.name())).toList();
        Map<Integer, Meaning> given = new HashMap<>();
        if (piped != null && !names.isEmpty()) {
            given.put(0, piped);
        }
        for (ArgumentContext argument : arguments) {
            int index = argument.name() == null ? given.size() : names.indexOf(Syntax.name(argument.name()));
            if (index < 0 || index >= names.size() || given.containsKey(index) || argument.pipeline() == null) {
                throw Problem.invalid(
                                "the function has no parameter for this argument", "Compare the call with its let.")
                        .at(argument.start);
            }
            given.put(
                    index,
                    parameters.get(index).type() == null
                            ? caller.rows(argument.pipeline())
                            : caller.meaning(argument.pipeline(), Scope.Want.VALUE));
        }
        boolean perRow = caller.perRow()
                || given.values().stream().anyMatch(each -> each instanceof Value value && !value.fixed());
        Scope inside = new Scope(declared.translator(), declared.bindings(), Stage.none(declared.translator()), perRow);
        for (int index = 0; index < names.size(); index++) {
            inside = inside.with(names.get(index), checked(parameters.get(index), given.get(index)));
        }
        Scope body = inside;
        Meaning result = declared.translator()
                .nested(() ->
                        body.after(lambda.body().let()).meaning(lambda.body().pipeline(), Scope.Want.EITHER));
        if (result instanceof Rows) {
            body.requireNoRow();
        }
        return result;
    }

    private Meaning checked(ParameterContext parameter, @Nullable Meaning given) {
        declared.translator().spend(0);
        if (given == null && parameter.unary() == null) {
            throw Problem.invalid(
                    "the call gives nothing for " + Problem.shown(Syntax.name(parameter.name())),
                    "Compare the call with its let.");
        }
        Meaning argument = given == null ? new Expressions(declared).unary(parameter.unary()) : given;
        if (parameter.type() != null) {
            return Conversions.declared(Type.named(parameter.type().getText()), argument.asValue());
        }
        for (FieldContext field : parameter.field()) {
            Conversions.require(
                    Type.named(field.type().getText()),
                    argument.asRows().column(Syntax.name(field.name())).value());
        }
        return argument.asRows();
    }
}
