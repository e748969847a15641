package io.streamhouse.server.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.kql.Kql;
import io.streamhouse.sql.syntax.Language;
import java.util.List;

/** KQL's parser, and its translation. */
final class KqlTarget implements Target {
    private static final List<Result.Field> COLUMNS = List.of(
            new Result.Field("n", "BIGINT"),
            new Result.Field("s", "VARCHAR"),
            new Result.Field("t", "TIMESTAMPTZ"),
            new Result.Field("d", "INTEGER[]"));

    @Override
    public List<byte[]> seeds() {
        return Target.bytes(
                "T | where t > ago(1.5h) and s has 'a\\n' or n !in (1, 0x2) and n between (1..2) | top 3 by n asc nulls last",
                "let f = (R: (n: long), x: real = -1e3) { R | extend y = n % x }; shop.T | invoke f() | project-reorder *n desc",
                "T | summarize count(), arg_max(n, *), percentiles(n, 50) by bin(t, 1d) | serialize r = row_number(1, prev(n) > 2)",
                "T | join kind=leftouter (T | distinct n) on $left.n == $right.n | union withsource=w (range x from 1 to 2 step 1)",
                "datatable(a: dynamic, b: datetime) [dynamic({'k': [1, null]}), datetime(2031-05-06 07:08)] | mv-expand a.k to typeof(int) limit 2",
                "T | parse kind=regex flags=i s with * @'(a)[b]' x: long '-' y | make-series sum(x) default=0 on t step 1m by y",
                "subscribe T | mv-apply d on (take 1) | project-rename ['a b'] = s | project-away n every '1s'",
                "print extract('(a)', 1, 'a', typeof(long)), case(true, time(1.02:03:04), 1s), format_datetime(now(), 'yy-MM'), toscalar(T | count)");
    }

    @Override
    public void run(byte[] input) {
        String text = new String(input, UTF_8);
        Language.KQL.statement(text);
        try {
            Kql.translate(text, table -> COLUMNS);
        } catch (StreamhouseException refusal) {
            Target.requireClear(refusal);
        }
    }
}
