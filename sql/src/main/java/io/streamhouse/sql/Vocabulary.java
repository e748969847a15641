package io.streamhouse.sql;

import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.sql.kql.Kql;
import io.streamhouse.sql.promql.Functions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** {@code sys.vocabulary}: the words of the query languages, for editors that complete them. */
final class Vocabulary {
    static final String TABLE = "vocabulary";

    private static final List<Column> COLUMNS = List.of(
            new Column(1, "language", Primitive.VARCHAR),
            new Column(2, "kind", Primitive.VARCHAR),
            new Column(3, "name", Primitive.VARCHAR));

    private Vocabulary() {}

    static SystemTable table() {
        List<@Nullable Object[]> rows = new ArrayList<>();
        add(rows, "sql", Map.of("function", QueryTree.functionNames()));
        add(rows, "kql", Kql.vocabulary());
        add(
                rows,
                "promql",
                Map.of(
                        "function",
                        Functions.names(),
                        "aggregate",
                        Functions.aggregations(),
                        "keyword",
                        Functions.keywords()));
        return new SystemTable(COLUMNS, rows);
    }

    private static void add(
            List<@Nullable Object[]> rows, String language, Map<String, ? extends Collection<String>> namesByKind) {
        new TreeMap<>(namesByKind)
                .forEach((kind, names) ->
                        new TreeSet<>(names).forEach(name -> rows.add(new Object[] {language, kind, name})));
    }
}
