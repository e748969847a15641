package io.streamhouse.sql.kql;

import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.sql.kql.Scope.Want;
import io.streamhouse.sql.kql.grammar.KqlParser.AccessContext;
import io.streamhouse.sql.kql.grammar.KqlParser.BinaryTestContext;
import io.streamhouse.sql.kql.grammar.KqlParser.CallContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ComparisonContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ExpressionContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ListTestContext;
import io.streamhouse.sql.kql.grammar.KqlParser.NameContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PipelineContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PostfixContext;
import io.streamhouse.sql.kql.grammar.KqlParser.RangeTestContext;
import io.streamhouse.sql.kql.grammar.KqlParser.RegexTestContext;
import io.streamhouse.sql.kql.grammar.KqlParser.SumContext;
import io.streamhouse.sql.kql.grammar.KqlParser.TestContext;
import io.streamhouse.sql.kql.grammar.KqlParser.UnaryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Gives scalar expressions their types and their SQL. */
record Expressions(Scope scope) {
    Meaning meaning(ExpressionContext expression, Want want) {
        PostfixContext operand = Syntax.operand(expression);
        return operand == null ? value(expression) : operand(operand, want);
    }

    Value value(ExpressionContext expression) {
        return joined(
                "OR",
                expression,
                expression.conjunction(),
                each -> joined("AND", each, each.comparison(), this::comparison));
    }

    private <T> Value joined(String word, ParserRuleContext whole, List<T> parts, Function<T, Value> evaluation) {
        if (parts.size() == 1) {
            return evaluation.apply(parts.get(0));
        }
        return step(
                whole.start,
                () -> Predicates.joined(word, parts.stream().map(evaluation).toList()));
    }

    private Value comparison(ComparisonContext comparison) {
        Value value = sum(comparison.sum());
        for (TestContext test : comparison.test()) {
            Value left = value;
            value = step(test.start, () -> test(left, test));
        }
        return value;
    }

    private Value test(Value left, TestContext test) {
        if (test instanceof BinaryTestContext binary) {
            return Predicates.binary(binary.sign.getText(), left, sum(binary.sum()));
        }
        if (test instanceof RegexTestContext regex) {
            return Predicates.text(Predicates.MATCHES, left, sum(regex.sum()));
        }
        String word = test.start.getText();
        Value positive = test instanceof RangeTestContext range
                ? Predicates.between(left, sum(range.sum(0)), sum(range.sum(1)))
                : among(word.replace("!", ""), left, ((ListTestContext) test).pipeline());
        return word.startsWith("!") ? Predicates.not(positive) : positive;
    }

    private Value among(String word, Value subject, List<PipelineContext> written) {
        List<Value> items = new ArrayList<>();
        for (PipelineContext each : written) {
            Meaning item = scope.meaning(each, written.size() == 1 ? Want.EITHER : Want.VALUE);
            if (item instanceof Rows table && written.size() == 1) {
                scope.requireNoRow();
                if (word.startsWith("in")) {
                    return Predicates.in(word, subject, table);
                }
                Rows open = table.settled();
                String list =
                        "to_json(coalesce(list(" + open.columns().get(0).value().sql() + "), []))";
                item = scope.translator()
                        .scalar(open.grouped(
                                "", List.of(scope.translator().define("", Type.DYNAMIC, list)), Rows.Order.NONE));
            }
            items.add(item.asValue());
        }
        return Predicates.among(word, subject, items);
    }

    private Value sum(SumContext sum) {
        return chain(sum.product(), sum.signs, product -> chain(product.unary(), product.signs, this::unary));
    }

    private <T> Value chain(List<T> operands, List<Token> signs, Function<T, Value> evaluation) {
        Value value = evaluation.apply(operands.get(0));
        for (int index = 0; index < signs.size(); index++) {
            Token sign = signs.get(index);
            List<Value> sides = List.of(value, evaluation.apply(operands.get(index + 1)));
            value = step(sign, () -> Registry.call(sign.getText(), sides));
        }
        return value;
    }

    Value unary(UnaryContext unary) {
        PostfixContext operand = unary.postfix();
        boolean negative = unary.sign != null && unary.sign.getText().equals("-");
        if (negative
                && operand.access().isEmpty()
                && operand.literal() != null
                && Literals.takesSign(operand.literal())) {
            return Literals.of("-", operand.literal());
        }
        return step(unary.start, () -> {
            Value value = operand(operand, Want.VALUE).asValue();
            return negative ? Registry.call("-", value) : value;
        });
    }

    Meaning operand(PostfixContext operand, Want want) {
        List<AccessContext> accesses = operand.access();
        TableReference table = want == Want.VALUE ? null : table(operand);
        if (table != null) {
            return Problem.at(operand.start, () -> scope.translator().table(table));
        }
        Meaning meaning = Problem.at(operand.start, () -> primary(operand, accesses.isEmpty() ? want : Want.VALUE));
        for (AccessContext access : accesses) {
            Meaning whole = meaning;
            meaning = step(
                    access.start,
                    () -> element(
                            whole.asValue(),
                            access.name() == null
                                    ? scope.translator().nested(() -> value(access.expression()))
                                    : Value.of(Syntax.name(access.name()))));
        }
        return meaning;
    }

    /** The usual key needs neither escapes nor a look at what it is applied to. */
    private static Value element(Value whole, Value key) {
        return whole.type() == Type.DYNAMIC && key.constant() instanceof String name && name.matches("[A-Za-z_]\\w*")
                ? Value.of(Type.DYNAMIC, "json_extract($1, $2)", whole, Value.of("$." + name))
                : Registry.call("<access>", whole, key);
    }

    /** {@code table}, {@code schema.table} or {@code database('schema').table}, unless the name means something else. */
    private @Nullable TableReference table(PostfixContext operand) {
        List<AccessContext> accesses = operand.access();
        String first = operand.name() == null ? null : Syntax.name(operand.name());
        if (first != null && (scope.stage().find(first) != null || scope.bound(first) != null)) {
            return null;
        }
        if (accesses.isEmpty()) {
            return first == null ? null : new TableReference(null, first);
        }
        CallContext call = operand.call();
        if (call != null
                && Syntax.name(call.name()).equals("database")
                && call.argument().size() == 1) {
            first = Problem.at(call.start, () -> scope.value(call.argument(0)).literalText("a database's name"));
        }
        NameContext last = accesses.get(0).name();
        return first == null || last == null || accesses.size() > 1
                ? null
                : new TableReference(first, Syntax.name(last));
    }

    private Meaning primary(PostfixContext operand, Want want) {
        if (operand.literal() != null) {
            return Literals.of("", operand.literal());
        }
        if (operand.call() != null) {
            return Calls.call(scope, operand.call());
        }
        if (operand.pipeline() != null) {
            return scope.meaning(operand.pipeline(), want);
        }
        String name = Syntax.name(operand.name());
        Meaning known = scope.stage().find(name);
        known = known == null ? scope.bound(name) : known;
        if (known instanceof UserFunction function) {
            return function.call(scope, null, List.of());
        }
        Aggregates aggregates = scope.stage().aggregates();
        if (known == null && aggregates != null) {
            aggregates.refuseLoose(name);
        }
        return known == null ? scope.stage().input().column(name).value() : known;
    }

    private Value step(Token place, Supplier<Value> work) {
        return Problem.at(place, () -> {
            Value value = work.get();
            scope.translator().spend(value.sql().length());
            return value;
        });
    }
}
