package io.streamhouse.server.functions;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.server.objects.FlinkQueries;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.function.Macro;
import io.streamhouse.sql.function.ReservedNames;
import io.streamhouse.sql.syntax.Dialect;
import io.streamhouse.sql.syntax.FunctionBody;
import java.util.Collections;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.table.module.CoreModule;

/** Decides whether a function can be created. */
public record FunctionChecks(Functions functions, Supplier<SqlService> sql, FlinkQueries flink) {
    static void requireFree(String name) {
        if (!name.matches("[a-z_][a-z0-9_]{0,62}")) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "A function's name has up to 63 small ASCII letters, digits and underscores",
                    "Choose another name.");
        }
        if (ReservedNames.contains(name)
                || SqlService.hasFunction(name)
                || CoreModule.INSTANCE.getFunctionDefinition(name).isPresent()) {
            throw new StreamhouseException(
                    ErrorCode.ALREADY_EXISTS, name + " is a keyword or a built-in function", "Choose another name.");
        }
    }

    /** Refuses a body that neither dialect can run. Returns the ids of the functions that it calls, as seen in the scope. */
    Set<Long> check(Session session, Session scope, String name, FunctionBody.Sql body, Cancellation cancellation) {
        Macro.requireClosed(body.expression());
        try {
            Functions.Expansion trial = trial(scope, name, body, Dialect.DUCKDB);
            sql.get()
                    .execute(scope, "DESCRIBE " + trial.text(), null, cancellation)
                    .close();
            return trial.ids();
        } catch (StreamhouseException interactive) {
            cancellation.check();
            try {
                Functions.Expansion trial = trial(scope, name, body, Dialect.FLINK);
                FlinkQueries.requirePlain(trial.text());
                return flink.check(session, planner -> {
                    functions
                            .inJars(trial.ids())
                            .forEach(each -> planner.addFunction(each.name(), each.className(), each.jar()));
                    planner.tables().sqlQuery(trial.text());
                    return trial.ids();
                });
            } catch (StreamhouseException continuous) {
                throw new StreamhouseException(
                        interactive.code(),
                        "The body of " + name + " cannot run: "
                                + interactive.getMessage().replaceFirst(" at line \\d+, column \\d+", ""),
                        "Write one expression over the parameters, without aggregates. " + continuous.getMessage(),
                        interactive);
            }
        }
    }

    /** A call where there are no columns, and where no aggregate may stand. */
    private Functions.Expansion trial(Session scope, String name, FunctionBody.Sql body, Dialect dialect) {
        String call = Functions.macro(name, body, dialect)
                .call(Collections.nCopies(body.parameters().size(), "NULL"));
        return functions.expand(scope, "SELECT 1 FROM (VALUES (1)) WHERE " + call + " IS NULL", dialect);
    }
}
