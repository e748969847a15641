package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the expressions of policies, and applies a policy to rows that no query reads. Safe to share between threads. */
public final class PolicyEngine {
    private static final TableReference ROWS = new TableReference("policy", "rows");

    private final Supplier<Engine> engine;

    PolicyEngine(Supplier<Engine> engine) {
        this.engine = engine;
    }

    /** Refuses a condition that cannot be a row filter on a table with that schema. Gives the names of the columns that it uses. */
    public Set<String> checkFilter(String condition, TableSchema schema) {
        String text = PolicyText.forUser(condition, Policy.NONE, null);
        Set<String> named = checked(text);
        String type = typeOf(text, schema.visibleColumns());
        if (!type.equals(Primitive.BOOLEAN.sql())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The filter gives " + type + ", and not true or false",
                    "Write a condition, such as store_id = 1.");
        }
        Map<String, Integer> ids = schema.visibleColumns().stream()
                .filter(column -> named.contains(SqlText.fold(column.name())))
                .collect(Collectors.toMap(Column::name, Column::id));
        apply(
                new Policy("", Set.of(), List.of(new Policy.Filter(condition, ids)), Map.of()),
                schema.visibleColumns(),
                List.of());
        return ids.keySet();
    }

    /** Equal for two policies that show the same for being written the same. */
    public static String meaning(Policy policy) {
        Map<Integer, String> masks = new TreeMap<>(policy.masks());
        masks.replaceAll((id, mask) -> PolicyText.forUser(mask, policy, null));
        return Json.write(List.of(
                masks,
                policy.filters().stream()
                        .map(filter -> List.of(
                                PolicyText.forUser(filter.condition(), policy, null), new TreeMap<>(filter.columns())))
                        .toList()));
    }

    /** Refuses an expression that cannot be a mask. */
    public void checkMask(String expression) {
        List<Column> value = List.of(new Column(1, "value", Primitive.VARCHAR));
        String text = PolicyText.forUser(expression, Policy.NONE, "value");
        checked(text);
        typeOf(text, value);
    }

    /**
     * Each row as the policy shows it, or null if it hides the row.
     *
     * @param columns those of the rows: all that the filters use, and all that are masked
     */
    public List<@Nullable Object @Nullable []> apply(
            Policy policy, List<Column> columns, List<@Nullable Object[]> rows) {
        List<Column> numbered = new ArrayList<>();
        columns.forEach(column -> numbered.add(column.withName("c" + numbered.size())));
        numbered.add(new Column(Column.NEW, "place", Primitive.INTEGER));
        List<@Nullable Object[]> placed = new ArrayList<>();
        for (@Nullable Object[] row : rows) {
            @Nullable Object[] longer = Arrays.copyOf(row, numbered.size());
            longer[columns.size()] = placed.size();
            placed.add(longer);
        }
        Relation relation = new Restricted(
                new Relation.Rows(numbered, placed, List.of()),
                new TableSchema(numbered, List.of(columns.size())),
                policy,
                "",
                true);
        List<DataType> types = numbered.stream().map(Column::type).toList();
        List<@Nullable Object @Nullable []> shown = new ArrayList<>(Collections.nCopies(rows.size(), null));
        try (Execution query = engine.get().open(ROWS, relation, select("*"), true)) {
            for (@Nullable Object[] row = query.nextStored(types); row != null; row = query.nextStored(types)) {
                shown.set((Integer) requireNonNull(row[columns.size()]), Arrays.copyOf(row, columns.size()));
            }
        }
        return shown;
    }

    /** Gives the names that it uses, folded. What a row shows must depend on that row alone, or no change feed could follow it. */
    private Set<String> checked(String expression) {
        QueryTree tree = engine.get().parse(new Statement.Query("SELECT (" + expression + "\n)", 1, 1));
        JsonNode root = tree.root();
        Set<String> named = root.findValues("column_names").stream()
                .map(parts -> SqlText.fold(parts.path(0).asText()))
                .collect(Collectors.toSet());
        List<String> classes = root.findValuesAsText("class");
        if (LiveSql.readsClock(tree)
                || Stream.of("SUBQUERY", "WINDOW", "STAR", "POSITIONAL_REFERENCE")
                        .anyMatch(classes::contains)) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "A filter or a mask cannot read the clock, other rows or other tables",
                    "Use the row's own columns, current_user and has_role('name').");
        }
        return named;
    }

    /** TRY refuses a function that is random. */
    private String typeOf(String expression, List<Column> columns) {
        try (Execution query = engine.get()
                .open(
                        ROWS,
                        new Relation.Rows(columns, List.of(), List.of()),
                        select("TRY(" + expression + "\n)"),
                        false)) {
            return query.columns().get(0).type();
        }
    }

    private static Statement.Query select(String selection) {
        return new Statement.Query("SELECT " + selection + " FROM " + ROWS, 1, 1);
    }
}
