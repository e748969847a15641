package io.streamhouse.sql.view;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.sql.Calculator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What DuckDB says of its functions.
 *
 * @param unstable those that may give another result for the same arguments
 */
record FunctionTraits(Set<String> aggregates, Set<String> unstable) {
    /** Written without brackets, so they are parsed as columns. */
    private static final Set<String> CLOCK_WORDS =
            Set.of("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp");

    /** These read the clock, though DuckDB may not list them so. */
    private static final String ALSO_UNSTABLE = "age ago today current_localtime current_localtimestamp";

    private static @Nullable FunctionTraits known;

    static synchronized FunctionTraits of(Calculator calculator) {
        if (known == null) {
            String[] lists = calculator.text("""
                    SELECT string_agg(DISTINCT function_name, ' ') FILTER (function_type = 'aggregate') || chr(10) || ? || ' '
                        || string_agg(DISTINCT function_name, ' ') FILTER (
                            (function_type = 'scalar' AND stability <> 'CONSISTENT' AND function_name <> 'error')
                            OR regexp_matches(macro_definition, '(?i)\\b(now|random|current_\\w+)\\b'))
                    FROM duckdb_functions()""", ALSO_UNSTABLE).split("\n", -1);
            known = new FunctionTraits(words(lists[0]), words(lists[1]));
        }
        return known;
    }

    private static Set<String> words(String text) {
        return Set.copyOf(List.of(text.split(" ", -1)));
    }

    boolean isAggregate(JsonNode expression) {
        return aggregates.contains(Trees.function(expression));
    }

    boolean hasAggregate(JsonNode tree) {
        return Trees.expressions(tree).anyMatch(this::isAggregate);
    }

    /** The name of something in the tree whose value may change while no table does. */
    Optional<String> unstableIn(JsonNode tree) {
        return Trees.expressions(tree)
                .flatMap(node -> Trees.is(node, "COLUMN_REF")
                        ? Stream.of(String.join(".", Trees.names(node.path("column_names"))))
                                .filter(CLOCK_WORDS::contains)
                        : Stream.of(Trees.function(node))
                                .filter(unstable::contains)
                                .map(name -> name + "()"))
                .findFirst();
    }
}
