package io.streamhouse.sql.temporal;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Token;
import io.streamhouse.sql.syntax.Tokens;
import io.streamhouse.sql.temporal.Clauses.Clause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Says which clause applies to which table of a query, and writes the query in plain SQL over a view for each. */
public final class TemporalQuery {
    /** A table whose time differs from row to row, and whether its rows show their periods. */
    public record Joined(HistoryPlan plan, boolean withPeriod) {}

    /** The ways to write a point-in-time join, fastest first. */
    private enum Form {
        DIRECT,
        CHECKED_LATERAL,
        LATERAL
    }

    private final Clauses clauses;
    private final JsonNode tree;
    private final Draft draft;
    private final List<Use> uses = new ArrayList<>();
    private final List<TableReference> current = new ArrayList<>();

    /**
     * Pairs the clauses with their tables.
     *
     * @param tree DuckDB's parse of the {@linkplain Clauses#plain plain query}
     * @param isTable tells the tree's tables from its common table expressions
     */
    public TemporalQuery(Clauses clauses, JsonNode tree, Predicate<JsonNode> isTable) {
        this.clauses = clauses;
        this.tree = tree;
        this.draft = new Draft(clauses.plain().text());
        List<Clause> unused = new ArrayList<>(clauses.ofTables());
        List<Mention> mentions = Mention.allIn(tree);
        mentions.sort(Comparator.comparingInt(this::firstToken));
        for (Mention mention : mentions) {
            int first = firstToken(mention);
            Optional<Clause> around = clauses.ofQueries().stream()
                    .filter(clause -> holds(clause, first))
                    .max(Comparator.comparingInt(Clause::start));
            if (!isTable.test(mention.table())) {
                around.ifPresent(clause -> requireDefinedWithin(clause, mention));
                continue;
            }
            Optional<Clause> own =
                    unused.stream().filter(clause -> follows(clause, mention)).findFirst();
            own.ifPresent(unused::remove);
            own.or(() -> around)
                    .ifPresentOrElse(
                            clause -> uses.add(new Use(uses.size(), mention, clause.period(), own.isPresent(), first)),
                            () -> current.add(mention.reference()));
        }
        if (!unused.isEmpty()) {
            throw clauses.error(
                    unused.get(0).start(),
                    "FOR SYSTEM_TIME must follow the name of a stored table, once",
                    Clauses.TABLE_HINT);
        }
    }

    public List<Use> uses() {
        return uses;
    }

    /** The tables to which no clause applies. */
    public List<TableReference> current() {
        return current;
    }

    /**
     * The query in plain SQL, in up to three ways with the same answer, fastest first. DuckDB refuses to bind one
     * where it would not be right.
     *
     * @param joined by the names of their views, which have the columns that {@link VersionQueries} takes
     */
    public List<String> rewrite(Map<TableReference, Joined> joined) {
        return Stream.of(Form.values())
                .map(form -> rewrite(joined, form))
                .distinct()
                .toList();
    }

    private String rewrite(Map<TableReference, Joined> joined, Form form) {
        Draft text = draft.fresh();
        Stars stars = new Stars(text);

        // A collation can make several keys equal to one value, and DuckDB 1.5 cannot repeat an ASOF JOIN in a
        // recursion.
        boolean maySortByKey = tree.findValue("collation") == null && tree.findValue("cte_name") == null;
        for (Use use : uses) {
            Joined table = joined.get(use.view());
            if (table == null) {
                text.replace(use.firstToken(), use.endToken(), use.quotedView());
                continue;
            }
            PointInTimeJoin join = new PointInTimeJoin(text, use, table, maySortByKey);
            if (form == Form.DIRECT && join.canBeDirect() && stars.canHideColumnsOf(use)) {
                join.writeDirect(stars);
            } else {
                join.writeLateral(form != Form.LATERAL);
            }
        }
        stars.write();
        dropSchemas(text);
        return text.edited();
    }

    /** A view is not in its table's schema, so a column that is named with both keeps only the table's name. */
    private void dropSchemas(Draft text) {
        Set<String> moved = uses.stream()
                .filter(use -> !use.mention().table().has("alias"))
                .map(use -> SqlText.fold(use.table().toString()))
                .collect(Collectors.toSet());
        tree.findParents("column_names").stream()
                .filter(column -> {
                    JsonNode names = column.path("column_names");
                    return names.size() > 2
                            && moved.contains(SqlText.fold(
                                    names.get(0).asText() + "." + names.get(1).asText()));
                })
                .mapToInt(text::tokenOf)
                .filter(token -> token >= 0 && text.tokens().is(token + 1, "."))
                .distinct()
                .forEach(token -> text.replace(token, token + 2, ""));
    }

    private int firstToken(Mention mention) {
        int first = draft.tokenOf(mention.table());
        TableReference name = mention.reference();
        Token last = draft.tokens().get(first + (name.schema() == null ? 0 : 2));
        if (first < 0 || !last.value().equals(name.table())) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "A temporal clause is not supported with a table that is named in this way",
                    "Name each table plainly, after FROM or JOIN, and remove any invisible characters from the query.");
        }
        return first;
    }

    /** Whether the clause stands after the table's name, or after its alias. */
    private boolean follows(Clause clause, Mention mention) {
        Tokens tokens = draft.tokens();
        int afterName = firstToken(mention) + (mention.reference().schema() == null ? 1 : 3);
        int afterAlias = afterName;
        if (mention.table().has("alias")) {
            afterAlias += tokens.is(afterName, "AS") ? 2 : 1;
            afterAlias = tokens.is(afterAlias, "(") ? tokens.skip(afterAlias) : afterAlias;
        }
        return IntStream.of(afterName, afterAlias)
                .anyMatch(next -> tokens.get(next - 1).end() <= clause.start()
                        && (next >= tokens.size()
                                || clause.end() <= tokens.get(next).start()));
    }

    private boolean holds(Clause clause, int token) {
        int start = draft.tokens().get(token).start();
        return clause.start() <= start && start < clause.end();
    }

    /** The tables of a WITH query outside the brackets would be read at another time than the user thinks. */
    private void requireDefinedWithin(Clause clause, Mention common) {
        String name = SqlText.fold(common.reference().table());
        List<Mention> read = tree.findParents("cte_map").stream()
                .flatMap(TemporalQuery::definitions)
                .filter(entry -> SqlText.fold(entry.path("key").asText()).equals(name))
                .flatMap(entry -> Mention.allIn(entry).stream())
                .toList();
        if (!read.isEmpty() && read.stream().noneMatch(mention -> holds(clause, firstToken(mention)))) {
            throw clauses.error(
                    draft.tokens().get(firstToken(common)).start(),
                    "AS OF cannot apply to a WITH query that is defined outside its brackets",
                    "Move the WITH query into the brackets, or put AS OF into it.");
        }
    }

    private static Stream<JsonNode> definitions(JsonNode query) {
        JsonNode entries = query.path("cte_map").path("map");
        return Stream.concat(
                entries.valueStream(), entries.findParents("cte_map").stream().flatMap(TemporalQuery::definitions));
    }
}
