package io.streamhouse.sql.temporal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Writes the mention of a table whose time differs from row to row as a join with its versions.
 *
 * <p>The direct form adds the version's period to the user's condition. If that fixes the key, an ASOF JOIN first finds when the
 * wanted version began, so that a row does not meet all of its key's versions; and if it does nothing else, the ASOF JOIN alone
 * will do. That join gets nothing but its equalities and one inequality, since DuckDB 1.5 fails on any other condition. The
 * lateral form is slower, but fits everywhere.
 */
final class PointInTimeJoin {
    private static final Set<String> JOIN_WORDS = Tokens.words("INNER LEFT OUTER SEMI ANTI NATURAL CROSS");
    private static final Set<String> TYPES = Tokens.words("INNER LEFT SEMI ANTI");
    private static final Set<String> FORMS = Tokens.words("REGULAR CROSS NATURAL");
    private static final Pattern QUALIFIED_NAME = Pattern.compile("(\\p{L}\\w*|\"[^\"]+\")\\.(\\w+|\"[^\"]+\")");

    private final Draft draft;
    private final Tokens tokens;
    private final Use use;
    private final HistoryPlan plan;
    private final JsonNode join;
    private final String time;
    private final String micros;
    private final String alias;
    private final String columns;
    private final List<String> using;

    private final boolean maySortByKey;

    /** The token of ON or USING, if the join has one. */
    private final int qualifier;

    PointInTimeJoin(Draft draft, Use use, TemporalQuery.Joined table, boolean maySortByKey) {
        this.maySortByKey = maySortByKey;
        this.draft = draft;
        this.tokens = draft.tokens();
        this.use = use;
        this.plan = table.plan();
        this.columns = VersionQueries.selection(plan.schema(), table.withPeriod());
        this.join = Objects.requireNonNullElse(use.mention().join(), MissingNode.getInstance());
        this.time = use.period().expression(0);
        this.micros = VersionQueries.micros(time);
        this.alias = SqlText.name(use.mention().alias());
        this.using = join.path("using_columns")
                .valueStream()
                .map(name -> SqlText.fold(name.asText()))
                .toList();
        this.qualifier = tokens.find(use.endToken(), index -> tokens.is(index, "ON") || tokens.is(index, "USING"));
        if (!join.isMissingNode()
                && !(TYPES.contains(joinType())
                        && FORMS.contains(join.path("ref_type").asText()))) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "A point-in-time join cannot be a RIGHT, FULL, ASOF or POSITIONAL join",
                    "Write JOIN or LEFT JOIN, after the table whose rows have the time.");
        }
    }

    boolean canBeDirect() {
        return tokens.is(use.firstToken() - 1, "JOIN")
                && (join.has("condition") || (!using.isEmpty() && !keyValues().isEmpty()));
    }

    void writeDirect(Stars stars) {
        List<String> values = keyValues();
        List<String> keys = IntStream.range(0, values.size())
                .mapToObj(index -> use.quoted("key" + index))
                .toList();
        draft.insertBefore(firstJoinWord(), check(values));
        if (!values.isEmpty()
                && using.isEmpty()
                && keepsColumns()
                && condition().size() == values.size()) {
            writeAsOf(stars, keys, values);
            return;
        }
        String from = use.quoted("from");
        String to = use.quoted("to");
        String began = using.isEmpty() ? use.quoted("began") : from;
        List<String> others = new ArrayList<>(keys);
        if (!values.isEmpty()) {
            draft.insertBefore(firstJoinWord(), findBeginning(keys, values, began));
            others.add(began);
        }
        replaceTable("(SELECT " + columns + ", " + VersionQueries.FROM + " AS " + from + ", " + VersionQueries.TO
                + " AS " + to + " FROM " + use.quotedView() + ")");
        if (using.isEmpty()) {
            draft.insertAfter(
                    qualifier,
                    from + (values.isEmpty() ? " <= " + micros : " = " + began) + " AND " + micros + " < " + to
                            + " AND (");
            draft.insertAfter(condition().end() - 1, ")");
        } else {
            draft.insertAfter(qualifier + 1, from + ",");
        }
        stars.hide(use, keepsColumns() ? List.of(from, to) : List.of(), others);
    }

    /** The join is always a left one. For an inner one, the rows that found no version are dropped afterwards. */
    private void writeAsOf(Stars stars, List<String> keys, List<String> values) {
        String began = use.quoted("began");
        String found = use.quoted("found");
        List<String> hidden = new ArrayList<>(keys);
        hidden.add(began);
        draft.replace(firstJoinWord(), use.firstToken(), "ASOF LEFT JOIN");
        replaceTable("(SELECT " + columns + ", " + String.join(", ", hidden) + ", " + VersionQueries.FROM + " AS "
                + found + " FROM " + VersionQueries.withEnds(use.quotedView(), plan, keys, began) + ")");
        draft.replace(
                qualifier + 1,
                condition().end(),
                asOfCondition(keys, values, began)
                        + (joinType().equals("INNER") ? " SEMI JOIN (SELECT 1) ON " + found + " IS NOT NULL" : ""));
        hidden.add(found);
        stars.hide(use, hidden, List.of());
    }

    /** DuckDB skips the check inside if it finds no version at all, and cannot bind one outside if the time is an outer query's. */
    void writeLateral(boolean checkOutside) {
        String cast = VersionQueries.micros("CAST(" + time + " AS TIMESTAMPTZ)");
        String moment = use.quoted("moment");
        StringBuilder where =
                new StringBuilder(VersionQueries.FROM + " <= " + moment + " AND " + moment + " < " + VersionQueries.TO);
        List<Column> own = plan.schema().visibleColumns();
        for (int index = 0; index < own.size() && !renamesColumns(); index++) {
            if (using.contains(SqlText.fold(own.get(index).name()))) {
                where.append(" AND " + VersionQueries.column(index) + " = "
                        + SqlText.name(own.get(index).name()));
            }
        }
        // The columns get their names only outside, so that the time's names cannot be taken for them.
        String rows = "(SELECT " + columns + " FROM (SELECT * FROM (SELECT " + KeptCheck.guard(plan, cast, cast)
                + " AS " + moment + "), " + use.quotedView() + " WHERE " + where + "))";
        if (checkOutside && tokens.is(use.firstToken() - 1, "JOIN")) {
            draft.insertBefore(firstJoinWord(), filter(KeptCheck.guard(plan, cast, use.quoted("passes"))));
        }
        if (!join.has("condition")) {
            replaceTable(rows);
            return;
        }
        replaceTable("(SELECT * FROM " + rows);
        draft.replace(qualifier, qualifier + 1, "WHERE");
        draft.insertAfter(condition().end() - 1, ") AS " + alias + " ON true");
    }

    /** What each column of the key must equal; nothing unless that is known of all. */
    private List<String> keyValues() {
        if (!maySortByKey || renamesColumns() || !ShownTypes.hasOneKey(plan)) {
            return List.of();
        }
        List<String> values = new ArrayList<>();
        for (Column column : plan.schema().keyColumns()) {
            Optional<String> value = join.has("condition")
                    ? condition().valueOf(use.mention().alias(), column.name())
                    : Optional.of(SqlText.name(column.name()))
                            .filter(name -> using.contains(SqlText.fold(column.name())));
            if (value.isEmpty() || column.type() == Primitive.REAL || column.type() == Primitive.DOUBLE) {
                return List.of();
            }
            values.add(value.get());
        }
        return values;
    }

    /**
     * Checks each row's time. It fails to bind if the time or a key's value needs the table itself, or has a type whose comparison
     * could make several keys equal.
     */
    private String check(List<String> values) {
        StringBuilder fits =
                new StringBuilder("(typeof" + time + " = 'DATE' OR starts_with(typeof" + time + ", 'TIMESTAMP'))");
        for (int index = 0; index < values.size(); index++) {
            boolean text = plan.schema().keyColumns().get(index).type() == Primitive.VARCHAR;
            fits.append(" AND typeof(" + values.get(index) + (text ? ") = 'VARCHAR'" : ") NOT IN ('FLOAT', 'DOUBLE')"));
        }
        return filter("struct_extract({'fits': true}, CASE WHEN " + fits + " THEN 'fits' ELSE 'does not' END) AND "
                + KeptCheck.guard(plan, micros, use.quoted("passes")));
    }

    /** A condition on the rows so far. As it names a column of its own, DuckDB does not try it on rows that are dropped earlier. */
    private String filter(String condition) {
        return "SEMI JOIN (SELECT true AS " + use.quoted("passes") + ") AS " + use.quoted("check") + " ON " + condition;
    }

    /** USING cannot test a version's end. So there an end counts as a beginning too, which no version has if the row was deleted. */
    private String findBeginning(List<String> keys, List<String> values, String began) {
        StringBuilder selection = new StringBuilder();
        for (int index = 0; index < keys.size(); index++) {
            selection.append(VersionQueries.column(plan.schema().key().get(index)) + " AS " + keys.get(index) + ", ");
        }
        selection.append(
                using.isEmpty()
                        ? VersionQueries.FROM
                        : "unnest([" + VersionQueries.FROM + ", " + VersionQueries.TO + "])");
        return "ASOF LEFT JOIN (SELECT " + selection + " AS " + began + " FROM " + use.quotedView() + ") AS "
                + use.quoted("beginnings") + " ON " + asOfCondition(keys, values, began);
    }

    /** A constant has to look like a value of the left side, or it would not be one of the join's equalities. */
    private String asOfCondition(List<String> keys, List<String> values, String began) {
        StringBuilder condition = new StringBuilder();
        for (int index = 0; index < keys.size(); index++) {
            String value = values.get(index);
            condition.append(keys.get(index) + " = "
                    + (QUALIFIED_NAME.matcher(value).matches()
                            ? value
                            : "CASE WHEN " + time + " IS NOT NULL THEN " + value + " END")
                    + " AND ");
        }
        // DuckDB 1.5 can match a NULL time with the last version, so it gets a time before all.
        return condition + "coalesce(" + micros + ", " + Long.MIN_VALUE + ") >= " + began;
    }

    private JoinCondition condition() {
        return new JoinCondition(tokens, qualifier);
    }

    private boolean keepsColumns() {
        return joinType().equals("INNER") || joinType().equals("LEFT");
    }

    private void replaceTable(String subquery) {
        draft.replace(
                use.firstToken(),
                use.endToken(),
                subquery + (use.mention().table().has("alias") ? "" : " AS " + alias));
    }

    private int firstJoinWord() {
        int first = use.firstToken() - 1;
        while (tokens.isOneOf(first - 1, JOIN_WORDS)) {
            first--;
        }
        return first;
    }

    private boolean renamesColumns() {
        return use.mention().table().has("column_name_alias");
    }

    private String joinType() {
        return join.path("join_type").asText();
    }
}
