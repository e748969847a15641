package io.streamhouse.sql.promql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.sql.promql.Expression.Edge;
import io.streamhouse.sql.promql.Expression.Selector;
import io.streamhouse.sql.promql.series.Budget;
import io.streamhouse.sql.promql.series.Grid;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Selection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The stored samples of one query. They are all read at once, so they are of one cut. */
final class Selections {
    private final long lookback;
    private final Budget budget;
    private final Map<Selection, List<Samples>> found = new HashMap<>();

    Selections(long lookback, Budget budget) {
        this.lookback = lookback;
        this.budget = budget;
    }

    long lookback() {
        return lookback;
    }

    void read(Expression query, Grid grid, Function<List<Selection>, List<List<Samples>>> reader) {
        Set<Selection> needed = new LinkedHashSet<>();
        gather(query, grid, needed);
        List<Selection> asked = List.copyOf(needed);
        List<List<Samples>> answers = asked.isEmpty() ? List.of() : reader.apply(asked);
        for (int index = 0; index < asked.size(); index++) {
            found.put(asked.get(index), answers.get(index));
        }
    }

    private void gather(Expression expression, Grid grid, Set<Selection> needed) {
        if (grid.count() == 0) {
            return;
        }
        if (expression instanceof Selector selector) {
            needed.add(selection(selector, grid));
        } else if (expression instanceof Expression.Call call
                && call.function().name().equals(Info.NAME)) {
            gather(call.operands().get(0), grid, needed);
            gather(Info.selector(call), grid, needed);
        } else {
            Grid inner = expression instanceof Expression.Subquery subquery ? grid(subquery, grid) : grid;
            expression.operands().forEach(operand -> gather(operand, inner, needed));
        }
    }

    List<Samples> of(Selector selector, Grid grid) {
        return requireNonNull(found.get(selection(selector, grid)));
    }

    private Selection selection(Selector selector, Grid grid) {
        long before = selector.range() + (selector.range() == 0 || selector.edge() != Edge.NOTHING ? lookback : 0);
        return new Selection(
                selector.matchers(),
                selector.shift().apply(grid.start()) - before,
                selector.shift().apply(grid.last()) + (selector.edge() == Edge.SMOOTHED ? lookback : 0));
    }

    /** The multiples of its step that lie in its range at any of the outer times. */
    Grid grid(Expression.Subquery subquery, Grid outer) {
        long step = subquery.step();
        long first = Math.floorDiv(subquery.shift().apply(outer.start()) - subquery.range(), step) + 1;
        long count = Math.floorDiv(subquery.shift().apply(outer.last()), step) - first + 1;
        if (count > Math.min(budget.limit(), Integer.MAX_VALUE / 2)) {
            throw budget.exceeded();
        }
        return new Grid(first * step, step, (int) count);
    }
}
