package io.streamhouse.server.views.flow;

import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Calculator;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.view.Strategy;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Two tables in memory, and what DuckDB makes of a query when it is given all their rows. */
final class Model {
    private static final List<DataType> TYPES = Stream.of(
                    "INTEGER",
                    "INTEGER",
                    "BIGINT",
                    "VARCHAR",
                    "DECIMAL(12,2)",
                    "DOUBLE",
                    "SMALLINT",
                    "TIMESTAMP",
                    "VARCHAR[]")
            .map(DataType::parse)
            .toList();
    private static final Map<String, List<String>> COLUMNS = Map.of(
            "a", List.of("id", "k", "n", "s", "d", "f", "t", "seen", "tags"),
            "b", List.of("b_id", "k", "b_n", "b_s", "b_d", "b_f", "b_t", "b_seen", "b_tags"));

    private final Calculator calculator;
    private final Map<String, Map<Integer, Object[]>> rows = Map.of("a", new HashMap<>(), "b", new HashMap<>());

    Model(Calculator calculator) {
        this.calculator = calculator;
    }

    Map<Integer, Object[]> rows(String table) {
        return rows.get(table);
    }

    /** Few values, so that rows meet. The floating-point ones add up exactly in any order. */
    static Object[] row(int id, Random random) {
        Object[] row = {
            id,
            random.nextInt(4),
            random.nextBoolean() ? random.nextLong() / 4 : (long) random.nextInt(5),
            List.of("", "x", "X", "y\0", "é", "😀", "\uFFFD", "it's").get(random.nextInt(8)),
            BigDecimal.valueOf(random.nextInt(4) == 0 ? 100 * random.nextInt(4) : random.nextInt(), 2),
            List.of(
                            0.0,
                            0.5,
                            -2.25,
                            1e9,
                            3.0,
                            -7.0,
                            3.0,
                            Double.NaN,
                            Double.POSITIVE_INFINITY,
                            Double.NEGATIVE_INFINITY)
                    .get(random.nextInt(random.nextInt(4) == 0 ? 10 : 7)),
            random.nextInt(9) - 3,
            1_900_000_000_000_000L + random.nextInt(5) * 30_000_000_001L,
            Arrays.asList("p", null, "q").subList(0, random.nextInt(4))
        };
        for (int at = 1; at < row.length; at++) {
            row[at] = random.nextInt(6) == 0 ? null : row[at];
        }
        return row;
    }

    Strategy strategy(String query) {
        String empty = IntStream.range(0, TYPES.size())
                .mapToObj(at -> "CAST(NULL AS " + TYPES.get(at).sql() + ") AS c" + at + ", ")
                .collect(Collectors.joining("", "(SELECT ", "'' AS c" + TYPES.size() + ")"));
        List<Result.Field> fields = calculator.types(over(empty, "*", query)).stream()
                .map(type -> new Result.Field("", type))
                .toList();
        return Strategy.of(
                query, fields, IntStream.range(0, fields.size()).boxed().toList(), Model::table);
    }

    private static Table table(TableReference reference) {
        List<String> names = COLUMNS.get(reference.table());
        List<Column> columns = IntStream.range(0, names.size())
                .mapToObj(at -> new Column(at + 1, names.get(at), TYPES.get(at)))
                .toList();
        Generation generation = new Generation(1, new TableSchema(columns, List.of(0)));
        return new Table(
                1,
                1,
                new TableName("app", reference.table()),
                Table.State.LIVE,
                Slas.DEFAULT,
                null,
                generation,
                null,
                List.of());
    }

    List<Object[]> answer(String query, List<DataType> types) {
        List<Object[]> all = new ArrayList<>();
        rows.forEach((table, each) -> each.values().forEach(row -> all.add(Rows.joined(row, new Object[] {table}))));
        String casts = IntStream.range(0, types.size())
                .mapToObj(at -> "CAST(#" + (at + 1) + " AS " + types.get(at).sql() + ") AS r" + at)
                .collect(Collectors.joining(", "));
        return calculator.rows(
                Stream.concat(TYPES.stream(), Stream.of(DataType.Primitive.VARCHAR))
                        .toList(),
                all,
                over(Calculator.GIVEN, casts, query),
                types);
    }

    private static String over(String given, String selection, String query) {
        return COLUMNS.entrySet().stream()
                .map(table -> IntStream.range(0, TYPES.size())
                        .mapToObj(at -> "c" + at + " AS " + table.getValue().get(at))
                        .collect(Collectors.joining(
                                ", ",
                                table.getKey() + " AS (SELECT ",
                                " FROM " + given + " WHERE c" + TYPES.size() + " = '" + table.getKey() + "')")))
                .collect(Collectors.joining(", ", "WITH ", " SELECT " + selection + " FROM (" + query + ")"));
    }
}
