package io.streamhouse.server.views.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.Calculator;
import io.streamhouse.sql.view.Ancestry;
import io.streamhouse.sql.view.Plan;
import io.streamhouse.sql.view.Strategy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each query is kept through random changes and crashes, and after each step must equal what DuckDB gives for all the rows. */
class FlowTest {
    private static final long SEED = Long.getLong("views.seed", 8);
    private static final int STEPS = Integer.getInteger("views.steps", 12);

    private final Calculator calculator = new Calculator();
    private final Model model = new Model(calculator);
    private final Map<Long, Object[]> table = new HashMap<>();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        calculator.close();
    }

    static Stream<String> queries() {
        return """
                SELECT * FROM a
                SELECT * EXCLUDE (tags, id), n % 7 + t AS m FROM a WHERE m > 0 ORDER BY 1
                SELECT 1 AS one FROM a
                SELECT count(*) FROM a
                SELECT count(*), count(n), sum(n), avg(n), min(s), max(s), sum(d), avg(d), avg(t), avg(k), min(seen) FROM a
                SELECT k, sum(f), avg(f), min(f), max(f), min(d), max(n), sum(f::REAL) FILTER (f < 5), count(tags) FROM a GROUP BY k
                SELECT id % 3 AS lane, count(*) AS n, sum(n) AS total, min(n), max(n) FROM a GROUP BY id % 3
                SELECT k, s, count(DISTINCT t), sum(DISTINCT t), avg(DISTINCT t), min(t), count(t) FROM a GROUP BY 1, 2
                SELECT f, bool_and(t > 0), bool_or(t > 0), count(*) FILTER (WHERE s LIKE 'x%') FROM a GROUP BY ALL
                SELECT k + 1 AS g, sum(t) AS t, sum(t) // count(*), round(avg(d), 1) FROM a GROUP BY g HAVING t > 1 AND max(t) < 5
                SELECT t AS k, k AS t, count(*) FROM a GROUP BY k, t HAVING k > 1
                SELECT sum(t) AS total, total * 2 FROM a HAVING count(*) > 5
                SELECT date_trunc('minute', seen) AS m, time_bucket(INTERVAL 1 HOUR, seen), seen::DATE, max(seen + INTERVAL '1 day') FROM a GROUP BY ALL
                SELECT CASE WHEN t < 0 THEN 'it''s' WHEN t IN (1, 2) THEN upper(s) ELSE s || '!' END, coalesce(k, -1), t / 2, t * 1e-1, d * 1.50, - -t FROM a
                SELECT t BETWEEN 1 AND 3, s IS NULL, NOT (k = 1), k IS DISTINCT FROM t, TRY_CAST(s AS INT), tags[1], len(tags), [k, 1], true, s NOT ILIKE 'x' FROM a
                SELECT extract(hour FROM seen), seen > TIMESTAMP '2030-03-18', seen::TIMESTAMPTZ, substring(s FROM 1 FOR 1), nullif(k, 1), if(k > 1, 1, 0), d::DECIMAL(18,4), trim(s), k NOT IN (1, 2) FROM a
                SELECT json_object('v', t) ->> 'v', json_object('v', t) -> 'v', regexp_matches(s, '\\w'), s ~ 'x', -9223372036854775808 + t::HUGEINT FROM a
                SELECT DISTINCT k, t > 0 FROM a
                SELECT id, b_id, s, b_s FROM a JOIN b ON a.k = b.k
                SELECT * FROM a JOIN b USING (k) WHERE t > 0 AND b_t < t
                SELECT s, b_s FROM a, b WHERE b_n = t AND (t > 1 OR b_s = 'x')
                SELECT id, b_id FROM a JOIN b ON d = b_t AND f = b_f
                SELECT a.k, b.k, t, b_t FROM a LEFT JOIN b ON a.k = b.k AND t > 0 AND b_t > 0
                SELECT id FROM a LEFT JOIN b ON b_t = t WHERE b_id IS NULL AND a.k < 3
                SELECT s, b_s FROM a RIGHT JOIN b ON s = b_s AND b_t > 0 WHERE coalesce(t, 1) > 0
                SELECT a.k, b.k, t, b_t FROM a FULL JOIN b ON t = b_t AND a.k < 3 AND b.k > 0 WHERE coalesce(id, b_id) % 4 > 0
                SELECT b_s, count(*), count(id), sum(d), min(t), max(t) FROM b LEFT JOIN a USING (k) GROUP BY b_s
                SELECT x.id, y.id, b_id FROM a x JOIN a y ON x.k = y.t LEFT JOIN b ON b_t = y.k
                SELECT x.id, b_id FROM a x LEFT JOIN (a y JOIN b ON y.t = b_t) ON x.id = y.k
                WITH sums(g, total) AS (SELECT k, sum(t) FROM a GROUP BY k) SELECT b_id, l.total, r.total - 1 FROM b JOIN sums l ON l.g = k LEFT JOIN sums r ON r.g = b_t
                SELECT c, count(*), max(low) FROM (SELECT k, count(*), min(t) FROM a GROUP BY k) AS g(k, c, low) GROUP BY c
                SELECT k, n FROM a UNION ALL SELECT b_t, b_d FROM b UNION ALL SELECT count(*), 1 FROM b
                SELECT s FROM a UNION SELECT b_s FROM b
                """.lines();
    }

    @ParameterizedTest
    @MethodSource("queries")
    void equalsItsQuery(String query) {
        keep(query, STEPS, 12, 8);
    }

    @Test
    void takesStepsThatAreLargerThanItsMemory() {
        keep(
                "SELECT id % 900, min(n), count(DISTINCT s), avg(n), avg(d) FROM a LEFT JOIN b ON id = b_id GROUP BY 1",
                3, 9_000, 9_000);
    }

    private void keep(String query, int steps, int keys, int mostChanges) {
        Strategy strategy = model.strategy(query);
        assertThat(strategy.reason()).as(query).isNull();
        Plan plan = Json.read(Json.write(strategy.plan()), Plan.class);
        Random random = new Random(SEED + query.hashCode());
        for (int step = 0; step < steps; step++) {
            List<Consumer<Flow>> changes = new ArrayList<>();
            for (int count = step == 0 ? 0 : mostChanges - random.nextInt(8); count > 0; count--) {
                changes.add(change(plan, random, keys, step * 4 > steps * 3));
            }
            if (random.nextInt(4) == 0) {
                try (StateFile lost = new StateFile(folder)) {
                    run(plan, lost, changes);
                }
            }
            try (StateFile file = new StateFile(folder)) {
                Output output = run(plan, file, changes);
                output.writes((row, number) -> table.compute(number, (any, old) -> row));
                output.forgetWrites();
                file.commit();
            }
            assertThat(texts(table.values()))
                    .as("step %s of %s", step, query)
                    .isEqualTo(texts(model.answer(query, plan.types())));
        }
    }

    private Output run(Plan plan, StateFile file, List<Consumer<Flow>> changes) {
        Flow flow = new Flow(plan, plan.types(), file, calculator);
        changes.forEach(change -> change.accept(flow));
        flow.flush();
        return flow.output();
    }

    /** Changes the model, and returns the same change for the flow. */
    private Consumer<Flow> change(Plan plan, Random random, int keys, boolean draining) {
        String name = random.nextBoolean() ? "a" : "b";
        int id = random.nextInt(keys);
        Object[] before = model.rows(name).get(id);
        Object[] after = random.nextInt(5) < (draining ? 4 : 1) ? null : Model.row(id, random);
        model.rows(name).compute(id, (any, old) -> after);
        return flow -> {
            for (int at = 0; at < plan.scans().size(); at++) {
                Plan.Scan scan = plan.scans().get(at);
                if (scan.table().table().equals(name)) {
                    flow.change(at, picked(scan, before), picked(scan, after));
                }
            }
        };
    }

    private static Object[] picked(Plan.Scan scan, Object[] row) {
        return row == null
                ? null
                : scan.columns().stream().map(column -> row[column.id() - 1]).toArray();
    }

    private static List<String> texts(Collection<Object[]> rows) {
        return rows.stream().map(Arrays::deepToString).sorted().toList();
    }

    @Test
    void keepsAGroupsRowNumberAndForgetsAHugeValue() {
        Plan plan = model.strategy("SELECT k, sum(f) FROM a GROUP BY k").plan();
        try (StateFile file = new StateFile(folder)) {
            Flow flow = new Flow(plan, plan.types(), file, calculator);
            flow.change(0, null, new Object[] {1, 1e300});
            flow.change(0, null, new Object[] {1, 0.1});
            flow.flush();
            flow.output().forgetWrites();
            flow.change(0, new Object[] {1, 1e300}, new Object[] {2, -0.0});
            flow.flush();
            List<String> writes = new ArrayList<>();
            flow.output().writes((row, number) -> writes.add(number + " " + Arrays.toString(row)));
            assertThat(writes).containsExactly("1 [1, 0.1]", "2 [2, 0.0]");
        }
    }

    @Test
    void namesTheValueThatAnExpressionFailsOn() {
        for (int good : new int[] {1, 200_000}) {
            List<Object[]> rows = Stream.concat(Stream.generate(() -> "1").limit(good), Stream.of("oops"))
                    .map(text -> new Object[] {text})
                    .toList();
            assertThatThrownBy(() -> calculator.rows(
                            List.of(DataType.Primitive.VARCHAR),
                            rows,
                            "SELECT c0::BIGINT AS n FROM given",
                            List.of(DataType.Primitive.BIGINT)))
                    .isInstanceOf(StreamhouseException.class)
                    .hasMessageContaining("'oops'");
        }
    }

    @Test
    void knowsWhatEachColumnIsMadeFrom() {
        Plan plan = model.strategy("SELECT b_s, count(*), sum(t + b_t) FROM a JOIN b USING (k) WHERE f > 0 GROUP BY 1")
                .plan();
        assertThat(Stream.of(0, 1, 2)
                        .map(at -> Ancestry.of(plan, at).stream()
                                .map(each -> each.column().name())
                                .sorted()
                                .toList()))
                .containsExactly(List.of("b_s"), List.of(), List.of("b_t", "t"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT id FROM a ORDER BY n LIMIT 3                              | LIMIT                | false
            SELECT median(t) FROM a                                          | median()             | false
            SELECT geomean(f) FROM a                                         | row by row           | false
            SELECT rank() OVER (ORDER BY n) FROM a                           | window function      | false
            SELECT id FROM a WHERE k IN (SELECT k FROM b)                    | subquery             | false
            SELECT unnest(tags) FROM a                                       | unnest()             | false
            SELECT k, count(*) FROM a GROUP BY ROLLUP (k)                    | ROLLUP               | false
            SELECT k FROM a EXCEPT SELECT k FROM b                           | EXCEPT               | false
            SELECT id FROM a JOIN b ON t < b_t                               | no equality          | false
            SELECT id FROM a LEFT JOIN b ON a.k = b.k AND t < b_t            | outer join           | false
            SELECT id FROM a ANTI JOIN b ON t = b_t                          | ANTI                 | false
            SELECT DISTINCT s COLLATE NOCASE FROM a                          | collation            | false
            SELECT DISTINCT ON (k) id FROM a                                 | DISTINCT ON          | false
            SELECT tags, count(*) FROM a GROUP BY tags                       | lists                | false
            SELECT to_json(a) FROM a                                         | not a plain column   | false
            SELECT max(seen - TIMESTAMP '2030-01-01')::VARCHAR FROM a        | INTERVAL             | false
            SELECT id FROM a WHERE seen > now() - INTERVAL 1 HOUR            | now()                | true
            SELECT id FROM a WHERE seen > current_date                       | current_date         | true
            SELECT id, random() FROM a                                       | random()             | true
            SELECT id FROM a USING SAMPLE 3                                  | sample               | true
            """)
    void saysWhyItMustRecompute(String query, String reason, boolean drifts) {
        Strategy strategy = model.strategy(query);
        assertThat(strategy.plan()).as(query).isNull();
        assertThat(strategy.reason()).as(query).contains(reason);
        assertThat(strategy.drifts()).as(query).isEqualTo(drifts);
    }
}
