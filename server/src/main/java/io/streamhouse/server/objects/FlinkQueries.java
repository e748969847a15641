package io.streamhouse.server.objects;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.jspecify.annotations.Nullable;

/** Compiles users' queries in Flink's dialect. The first call loads Flink's planner. Safe to share between threads. */
public final class FlinkQueries {
    private static final int LONGEST_REASON = 500;
    private static final String DIALECT =
            "Continuous queries are in Flink's dialect of SQL: names match in exact letter"
                    + " case, and are quoted with `backticks`.";

    private final ObjectJobs jobs;

    public FlinkQueries(ObjectJobs jobs) {
        this.jobs = jobs;
    }

    /** Refuses what users may not write. Called with their own text, before anything is added to it. */
    public static void requirePlain(String query) {
        // Also inside a string, so that nothing depends on reading quotes as Flink does.
        if (query.contains("/*+")) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "A continuous query cannot have hints",
                    "Remove each /*+ ... */. In a string, write '/*' || '+'.");
        }
    }

    /** Plans for a statement that is running, and runs no job. */
    public <T> T check(Session session, Function<FlinkSql, T> work) {
        // Only for a job with checkpoints does Flink compile the generated code before it runs.
        Configuration options = new Configuration()
                .set(CoreOptions.DEFAULT_PARALLELISM, 1)
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMinutes(1));
        return worded(
                () -> work.apply(new FlinkSql(jobs.endpoint(session.principal()), session.schema(), options, null)));
    }

    /** Plans an object's job, as its owner. Names without a schema are looked up in the given one. */
    public JobGraph job(
            JobContext context,
            @Nullable String schema,
            Duration checkpointInterval,
            Function<FlinkSql, JobGraph> work) {
        return worded(() -> work.apply(
                new FlinkSql(context.endpoint(), schema, context.options(checkpointInterval), context.folder())));
    }

    private static <T> T worded(Supplier<T> planning) {
        try {
            return planning.get();
        } catch (RuntimeException | AssertionError | StackOverflowError e) {
            // Calcite reports some faults of a query as failed assertions.
            throw refusal(e);
        }
    }

    private static StreamhouseException refusal(Throwable failure) {
        String reason = failure instanceof StackOverflowError ? "it nests too deeply" : "it cannot be planned";
        boolean syntax = false;
        boolean placed = false;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof StreamhouseException known) {
                return known;
            }
            syntax |= cause.getClass().getSimpleName().equals("SqlParserException");
            String message = cause.getMessage();
            if (!placed && message != null && !message.isBlank()) {
                reason = message;
                placed = cause.getClass().getSimpleName().equals("CalciteContextException");
            }
        }
        String line = reason.replaceFirst("(?s)\\s*Was expecting.*", "")
                .replaceAll("\\s+", " ")
                .strip();
        return new StreamhouseException(
                syntax ? ErrorCode.SYNTAX_ERROR : ErrorCode.QUERY_FAILED,
                "Flink SQL refused the query: "
                        + (line.length() > LONGEST_REASON ? line.substring(0, LONGEST_REASON) + "..." : line),
                DIALECT,
                failure);
    }
}
