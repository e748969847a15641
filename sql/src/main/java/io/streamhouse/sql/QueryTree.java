package io.streamhouse.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.sql.syntax.Script;
import io.streamhouse.sql.syntax.Statement;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A query as DuckDB's parser sees it, checked against the allow-lists, with the tables that it names. */
final class QueryTree {
    private static final ObjectMapper TREES = new ObjectMapper(JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(2 * Database.MAX_DEPTH)
                    .build())
            .build());
    private static final Set<String> FUNCTIONS = allowedFunctions();
    private static final List<String> TABLE_FUNCTIONS =
            List.of("range", "generate_series", "unnest", "json_each", "json_tree");
    private static final Set<String> NODES = Set.of("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE");
    private static final Set<String> EXPRESSIONS = Set.of(("BETWEEN CASE CAST COLLATE COLUMN_REF COMPARISON CONJUNCTION"
                    + " CONSTANT FUNCTION LAMBDA OPERATOR POSITIONAL_REFERENCE STAR SUBQUERY WINDOW TYPE")
            .split(" "));

    private final JsonNode root;
    private final List<TableReference> tables = new ArrayList<>();
    private final Set<JsonNode> tableNodes = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<String> commonTables = new LinkedHashSet<>();

    private QueryTree(JsonNode root) {
        this.root = root;
        node(root, Set.of());
        // DuckDB 1.5 corrupts its memory while it refuses this, and any WITH query may end up inside the recursion.
        if (root.findValue("cte_name") != null
                && root.findValues("cte_map").stream()
                        .anyMatch(with -> with.findValuesAsText("ref_type").contains("ASOF"))) {
            throw notAllowed("An ASOF JOIN in the WITH queries of a recursive query");
        }
    }

    static QueryTree parse(Database database, Statement.Query query) throws SQLException {
        if (query.text().indexOf(0) >= 0) {
            throw query.syntaxErrorAt(query.text().indexOf(0));
        }
        JsonNode parsed;
        try {
            parsed = TREES.readTree(database.parse(query.text()));
        } catch (StreamConstraintsException e) {
            throw Failures.tooDeep();
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
        if (parsed.path("error").asBoolean() || parsed.path("statements").size() != 1) {
            throw Failures.ofParser(parsed, query);
        }
        return new QueryTree(parsed.path("statements").path(0).path("node"));
    }

    static boolean allows(String function) {
        return FUNCTIONS.contains(function) || TABLE_FUNCTIONS.contains(function);
    }

    static List<String> functionNames() {
        return FUNCTIONS.stream()
                .filter(name -> Character.isLetter(name.charAt(0)))
                .toList();
    }

    JsonNode root() {
        return root;
    }

    /** Every mention of a table that is not a common table expression in scope there. */
    List<TableReference> tables() {
        return tables;
    }

    /** Whether this part of the tree is one of those mentions. */
    boolean isTable(JsonNode part) {
        return tableNodes.contains(part);
    }

    /** For a query of our own making, which must name no table that was not bound for it. */
    void requireOnly(Set<TableReference> bound) {
        if (!bound.containsAll(tables)) {
            throw notAllowed("This way of writing a temporal clause");
        }
    }

    /** Whether it names a column of any table so, in any letter case. */
    boolean namesColumn(String... folded) {
        return root.findValues("column_names").stream()
                .anyMatch(parts -> List.of(folded)
                        .contains(SqlText.fold(parts.path(parts.size() - 1).asText())));
    }

    /** The names that were taken for common table expressions, folded. */
    Set<String> commonTables() {
        return commonTables;
    }

    private void node(JsonNode node, Set<String> outer) {
        String type = node.path("type").asText();
        if (!NODES.contains(type)) {
            throw notAllowed("This kind of query");
        }
        Set<String> scope = node.path("cte_map").has("map") || node.has("cte_name") ? new HashSet<>(outer) : outer;
        for (JsonNode entry : node.path("cte_map").path("map")) {
            any(entry.path("value"), scope);
            scope.add(SqlText.fold(entry.path("key").asText()));
        }
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            switch (field.getKey()) {
                case "cte_map" -> {}
                case "from_table" -> table(field.getValue(), scope);
                case "left" -> node(field.getValue(), scope);
                case "children" -> field.getValue().forEach(child -> node(child, scope));
                case "right" -> node(field.getValue(), node.has("cte_name") ? withOwnName(node, scope) : scope);
                default -> any(field.getValue(), scope);
            }
        }
    }

    private static Set<String> withOwnName(JsonNode recursive, Set<String> outer) {
        Set<String> scope = new HashSet<>(outer);
        scope.add(SqlText.fold(recursive.path("cte_name").asText()));
        return scope;
    }

    private void table(JsonNode table, Set<String> scope) {
        switch (table.path("type").asText()) {
            case "BASE_TABLE" -> baseTable(table, scope);
            case "TABLE_FUNCTION" -> {
                String name = SqlText.fold(
                        table.path("function").path("function_name").asText());
                if (!TABLE_FUNCTIONS.contains(name)) {
                    throw new StreamhouseException(
                            ErrorCode.NOT_SUPPORTED,
                            "The table function " + Failures.shown(name) + " is not available",
                            "The table functions are " + String.join(", ", TABLE_FUNCTIONS) + ".");
                }
                table.path("function").forEach(part -> any(part, scope));
            }
            case "JOIN", "PIVOT", "SUBQUERY", "EXPRESSION_LIST", "EMPTY" -> {
                for (Map.Entry<String, JsonNode> field : table.properties()) {
                    switch (field.getKey()) {
                        case "left", "right", "source" -> table(field.getValue(), scope);
                        default -> any(field.getValue(), scope);
                    }
                }
            }
            default -> throw notAllowed("DESCRIBE, SHOW or SUMMARIZE inside a query");
        }
    }

    private void baseTable(JsonNode table, Set<String> scope) {
        String name = table.path("table_name").asText();
        String schema =
                table.hasNonNull("schema_name") ? table.path("schema_name").asText() : null;
        if (table.has("at_clause")) {
            throw notAllowed("AT");
        }
        if (table.has("catalog_name") || Script.mayHoldSecret(schema + "." + name)) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "A table is named as schema.table, or as table alone",
                    "SHOW TABLES lists the tables.");
        }
        if (schema == null && scope.contains(SqlText.fold(name))) {
            commonTables.add(SqlText.fold(name));
        } else {
            tables.add(new TableReference(schema, name));
            tableNodes.add(table);
        }
    }

    /** Visits every part, known or not, so that nothing passes unchecked. */
    private void any(JsonNode part, Set<String> scope) {
        if (part.has("class")) {
            String kind = part.path("class").asText();
            if (!EXPRESSIONS.contains(kind)) {
                throw notAllowed(kind.equals("PARAMETER") ? "A parameter" : "An expression of the kind " + kind);
            }
        } else if (NODES.contains(part.path("type").asText())) {
            node(part, scope);
            return;
        } else if (part.has("table_name") || part.has("function")) {
            table(part, scope);
            return;
        }
        String function = SqlText.fold(part.path("function_name").asText());
        if (part.has("function_name") && !FUNCTIONS.contains(function)) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "The function " + Failures.shown(function) + " does not exist or is not available",
                    "Check its spelling. Queries can call DuckDB's functions, except those that read files or settings.");
        }
        for (JsonNode child : part) {
            any(child, scope);
        }
    }

    private static StreamhouseException notAllowed(String what) {
        return new StreamhouseException(
                ErrorCode.NOT_SUPPORTED, what + " is not supported", "Write the query without it.");
    }

    private static Set<String> allowedFunctions() {
        try (InputStream list = requireNonNull(QueryTree.class.getResourceAsStream("allowed-functions.txt"))) {
            return new String(list.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .flatMap(line -> Arrays.stream(line.split(" ")))
                    .collect(Collectors.toUnmodifiableSet());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
