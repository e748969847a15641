package io.streamhouse.e2e.random;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.e2e.Reply;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a table held at a time when it was found equal to its source.
 *
 * @param journalLength how much the application had done by then
 */
record Memory(String table, Instant time, Reply rows, int journalLength) {
    /** Whether the name still stands for the same table. */
    boolean stillApplies(Application application) {
        return since(application)
                .noneMatch(line -> line.matches(
                        "(?s)DROP TABLE .*|RENAME TABLE .*|ALTER TABLE .* RENAME TO .*|.*TACH PARTITION.*"));
    }

    /** How the rows as of that time differ, in the columns that no DDL has named since. */
    Optional<String> contradiction(Reply past, Application application) {
        List<String> columns = rows.columns().stream()
                .filter(column -> since(application)
                        .noneMatch(line -> line.startsWith("ALTER") && line.contains(application.quote(column))))
                .filter(column ->
                        !past.columns().contains(column) || type(past, column).equals(type(rows, column)))
                .toList();
        if (!past.columns().containsAll(columns)) {
            return Optional.of("has the columns " + past.columns() + ", not " + columns);
        }
        return Judge.difference(project(rows, columns), project(past, columns))
                .map(difference -> columns + " " + difference);
    }

    private Stream<String> since(Application application) {
        return application
                .journal()
                .substring(journalLength)
                .lines()
                .filter(line -> line.contains(application.quote(table)));
    }

    private static String type(Reply reply, String column) {
        return reply.json()
                .path("columns")
                .path(reply.columns().indexOf(column))
                .path("type")
                .asText();
    }

    private static List<String> project(Reply reply, List<String> columns) {
        List<String> projected = new ArrayList<>();
        for (JsonNode row : reply.json().path("rows")) {
            projected.add(columns.stream()
                    .map(column -> row.path(reply.columns().indexOf(column)))
                    .toList()
                    .toString());
        }
        return projected;
    }
}
