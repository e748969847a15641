package io.streamhouse.sql.kql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.sql.kql.grammar.KqlBaseVisitor;
import io.streamhouse.sql.kql.grammar.KqlParser.ApplyContext;
import io.streamhouse.sql.kql.grammar.KqlParser.CountContext;
import io.streamhouse.sql.kql.grammar.KqlParser.DistinctContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ExpandContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ExpressionContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ExtendContext;
import io.streamhouse.sql.kql.grammar.KqlParser.GetSchemaContext;
import io.streamhouse.sql.kql.grammar.KqlParser.InvokeContext;
import io.streamhouse.sql.kql.grammar.KqlParser.JoinContext;
import io.streamhouse.sql.kql.grammar.KqlParser.MakeSeriesContext;
import io.streamhouse.sql.kql.grammar.KqlParser.OperatorContext;
import io.streamhouse.sql.kql.grammar.KqlParser.OrderingContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ParseContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PickContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ProjectContext;
import io.streamhouse.sql.kql.grammar.KqlParser.RenameContext;
import io.streamhouse.sql.kql.grammar.KqlParser.RenderContext;
import io.streamhouse.sql.kql.grammar.KqlParser.SerializeContext;
import io.streamhouse.sql.kql.grammar.KqlParser.SortContext;
import io.streamhouse.sql.kql.grammar.KqlParser.SummarizeContext;
import io.streamhouse.sql.kql.grammar.KqlParser.TakeContext;
import io.streamhouse.sql.kql.grammar.KqlParser.TopContext;
import io.streamhouse.sql.kql.grammar.KqlParser.UniteContext;
import io.streamhouse.sql.kql.grammar.KqlParser.WhereContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies one tabular operator. */
final class Operators extends KqlBaseVisitor<Rows> {
    private final Scope scope;
    private final Translator translator;
    private final Rows input;

    private Operators(Scope scope, Rows input) {
        this.scope = scope;
        this.translator = scope.translator();
        this.input = input;
    }

    static Rows apply(Scope scope, Rows input, List<OperatorContext> operators) {
        Rows rows = input;
        for (OperatorContext operator : operators) {
            Operators step = new Operators(scope, rows);
            rows = Problem.at(operator.start, () -> {
                Rows result = operator.accept(step);
                if (result.columns().isEmpty()) {
                    throw Problem.invalid("no column is left", "Keep at least one.");
                }
                scope.translator().spend(result.subquery().length());
                return result;
            });
        }
        return rows;
    }

    @Override
    public Rows visitWhere(WhereContext where) {
        Stage stage = new Stage(translator, input);
        Value condition = Conversions.require(Type.BOOL, scope.on(stage).value(where.expression()));
        return stage.result(stage.input().columns()).where(condition.condition());
    }

    @Override
    public Rows visitExtend(ExtendContext extend) {
        return Projections.extend(scope, input, extend.items());
    }

    @Override
    public Rows visitProject(ProjectContext project) {
        return Projections.project(scope, input, project.items());
    }

    @Override
    public Rows visitPick(PickContext pick) {
        return Projections.pick(translator, input, pick);
    }

    @Override
    public Rows visitRename(RenameContext rename) {
        return Projections.rename(input, rename.renaming());
    }

    @Override
    public Rows visitSummarize(SummarizeContext summarize) {
        Syntax.options(summarize.option());
        Grouping grouping = new Grouping(scope, input).keys(summarize.keys);
        if (summarize.aggregates != null) {
            summarize.aggregates.item().forEach(grouping::result);
        }
        return grouping.rows();
    }

    @Override
    public Rows visitDistinct(DistinctContext distinct) {
        Grouping grouping = new Grouping(scope, input).keys(distinct.items());
        if (distinct.items() == null) {
            grouping.scope().stage().input().columns().forEach(column -> grouping.key(column.name(), column.value()));
        }
        return grouping.rows();
    }

    @Override
    public Rows visitCount(CountContext count) {
        return input.settled().grouped("", List.of(translator.define("Count", Type.LONG, "count(*)")), Rows.Order.NONE);
    }

    @Override
    public Rows visitSort(SortContext sort) {
        Syntax.options(sort.option());
        return sorted(sort.ordering());
    }

    @Override
    public Rows visitTop(TopContext top) {
        return sorted(top.ordering()).limited(count(top.expression()));
    }

    @Override
    public Rows visitTake(TakeContext take) {
        if (take.start.getText().equals("sample")) {
            Rows.Key chance = new Rows.Key(translator.define("", Type.REAL, "random()"), " ASC");
            return input.settled()
                    .ordered(new Rows.Order(List.of(chance), true))
                    .limited(count(take.expression()));
        }
        return input.limited(count(take.expression()));
    }

    @Override
    public Rows visitSerialize(SerializeContext serialize) {
        Rows rows = input.order().serialized() ? input : translator.numbered(input);
        return serialize.items() == null ? rows : Projections.extend(scope, rows, serialize.items());
    }

    @Override
    public Rows visitJoin(JoinContext join) {
        return Joins.join(scope, input, join);
    }

    @Override
    public Rows visitUnite(UniteContext unite) {
        return Unions.of(scope, input, unite.union());
    }

    @Override
    public Rows visitExpand(ExpandContext expand) {
        return Expansions.expand(scope, input, expand.expansions());
    }

    @Override
    public Rows visitApply(ApplyContext apply) {
        return translator.nested(() -> Expansions.apply(scope, input, apply));
    }

    @Override
    public Rows visitParse(ParseContext parse) {
        return Patterns.parse(scope, input, parse);
    }

    @Override
    public Rows visitMakeSeries(MakeSeriesContext series) {
        return Series.make(scope, input, series);
    }

    @Override
    public Rows visitInvoke(InvokeContext invoke) {
        String name = Syntax.name(invoke.call().name());
        if (scope.bound(name) instanceof UserFunction function
                && !function.lambda().parameter().isEmpty()) {
            return function.call(scope, input, invoke.call().argument()).asRows();
        }
        throw Problem.invalid(Problem.shown(name) + " is not a function that takes a table", "Define one with let.");
    }

    @Override
    public Rows visitGetSchema(GetSchemaContext schema) {
        return Sources.schema(translator, input.columns());
    }

    /** Drawing is the client's work. */
    @Override
    public Rows visitRender(RenderContext render) {
        return input;
    }

    private Rows sorted(List<OrderingContext> orderings) {
        List<Rows.Key> keys = new ArrayList<>();
        Rows rows = input;
        if (input.limit().isEmpty() && orderings.stream().allMatch(each -> isReady(input.find(each.expression())))) {
            orderings.forEach(each -> keys.add(key(requireNonNull(input.find(each.expression())), each)));
        } else {
            Stage stage = new Stage(translator, input);
            for (OrderingContext ordering : orderings) {
                Value value = Problem.at(
                        ordering.start,
                        () -> Conversions.comparable(scope.on(stage).value(ordering.expression())));
                keys.add(key(translator.key("", value), ordering));
            }
            rows = stage.result(stage.input().columns());
        }
        if (rows.order().isByNumber()) {
            keys.add(new Rows.Key(rows.order().keys().get(0).column(), " ASC"));
        }
        return rows.ordered(new Rows.Order(keys, true));
    }

    /** Whether the SELECT that gives the column can also sort by it. */
    private static boolean isReady(@Nullable Column column) {
        return column != null
                && column.type() != Type.DYNAMIC
                && column.reading().equals(Column.EXACT);
    }

    /** Descending unless it says otherwise, and null is the least value. */
    private static Rows.Key key(Column column, OrderingContext ordering) {
        boolean ascending =
                ordering.direction != null && ordering.direction.getText().equals("asc");
        boolean nullsFirst =
                ordering.nulls == null ? ascending : ordering.nulls.getText().equals("first");
        return new Rows.Key(column, (ascending ? " ASC" : " DESC") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST"));
    }

    private String count(ExpressionContext written) {
        Value count = Conversions.require(Type.LONG, scope.value(written));
        return count.constant() == null
                ? "coalesce(" + count.sql() + ", 0)"
                : Long.toString(count.literalNumber("a number of rows"));
    }
}
