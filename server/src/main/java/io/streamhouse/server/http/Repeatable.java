package io.streamhouse.server.http;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Parser;
import io.streamhouse.sql.syntax.Statement;
import java.io.IOException;
import java.util.regex.Pattern;

/** Tells the requests that change nothing, and so may be sent again when it is not known what became of them. */
final class Repeatable {
    private static final Pattern READING_PATHS = Pattern.compile(
            "/v1/kql|/v1/export|/v1/prometheus/[^/]+/api/v1/(query|query_range|series|labels|label/[^/]+/values)");

    private Repeatable() {}

    static boolean test(String method, String path, byte[] body) {
        if (method.equals("GET") || method.equals("HEAD")) {
            return true;
        }
        return method.equals("POST")
                && (READING_PATHS.matcher(path).matches() || (path.equals("/v1/sql") && reads(body)));
    }

    private static boolean reads(byte[] body) {
        try {
            return Parser.parse(Json.MAPPER.readTree(body).path("query").asText()).stream()
                    .allMatch(Repeatable::reads);
        } catch (IOException | StreamhouseException e) {
            // A leader of a newer build may understand it.
            return false;
        }
    }

    private static boolean reads(Statement statement) {
        return !(statement instanceof Command)
                || statement instanceof Command.Sync
                || statement instanceof Command.CheckSource
                || statement instanceof Command.VerifySource
                || statement instanceof Command.VerifyTable
                || statement instanceof Command.ExplainView;
    }
}
