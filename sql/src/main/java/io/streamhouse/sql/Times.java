package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.temporal.Clauses;
import io.streamhouse.sql.temporal.Period;
import io.streamhouse.sql.temporal.TimeExpression;
import io.streamhouse.sql.temporal.Use;
import io.streamhouse.sql.temporal.VersionQueries;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Works out the constant times of a query's temporal clauses, all in one statement, so that {@code now()} is one time. */
final class Times {
    private Times() {}

    /** Each period's times in microseconds; none if its time differs from row to row. */
    static Map<Period, List<Long>> of(List<Use> uses, Database database, Worker worker) throws SQLException {
        Map<Period, List<Long>> times = new HashMap<>();
        List<Period> owners = new ArrayList<>();
        StringJoiner constants = new StringJoiner(", ");
        for (Use use : uses) {
            Period period = use.period();
            if (times.putIfAbsent(period, new ArrayList<>()) != null) {
                continue;
            }
            for (int index = 0; index < period.times().size(); index++) {
                if (isConstant(period.times().get(index), database)) {
                    constants.add("CAST(" + period.expression(index) + " AS TIMESTAMPTZ)");
                    owners.add(period);
                } else if (!use.mayDifferByRow()) {
                    throw new StreamhouseException(
                            ErrorCode.INVALID_REQUEST,
                            "This time must be a constant: " + Failures.shown(period.expression(index)),
                            "Write a time in single quotes. Only JOIN table FOR SYSTEM_TIME AS OF takes a column.");
                }
            }
        }
        if (!owners.isEmpty()) {
            List<Long> values = evaluate(constants.toString(), database, worker);
            for (int index = 0; index < owners.size(); index++) {
                requireNonNull(times.get(owners.get(index))).add(values.get(index));
            }
        }
        return times;
    }

    private static boolean isConstant(Statement.Query time, Database database) throws SQLException {
        QueryTree tree = QueryTree.parse(database, time);
        if (tree.root().findValue("subquery") != null) {
            throw Clauses.subqueryAsTime();
        }
        return TimeExpression.isConstant(tree.root().path("select_list"));
    }

    private static List<Long> evaluate(String constants, Database database, Worker worker) throws SQLException {
        String query =
                "SELECT " + VersionQueries.micros("moment") + " FROM (SELECT unnest([" + constants + "]) AS moment)";
        QueryTree.parse(database, new Statement.Query(query, 1, 1)).requireOnly(Set.of());
        List<Long> values = new ArrayList<>();
        worker.begin();
        worker.allowInterrupts();
        try (PreparedStatement statement = worker.connection().prepareStatement(query);
                ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
                values.add(rows.getLong(1));
                if (rows.wasNull()) {
                    throw new StreamhouseException(
                            ErrorCode.INVALID_REQUEST,
                            "The time of a temporal clause is NULL",
                            "Give a date or a timestamp.");
                }
            }
        } finally {
            worker.end();
        }
        return values;
    }
}
