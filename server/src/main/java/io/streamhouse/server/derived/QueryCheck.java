package io.streamhouse.server.derived;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import io.streamhouse.jobs.derived.ResultSink;
import io.streamhouse.server.derived.Derivation.Changes;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.objects.FlinkSql;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Emit;
import io.streamhouse.sql.syntax.Expression;
import io.streamhouse.sql.syntax.Write.ColumnDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/** What planning a statement's query to the end shows, without running it. */
record QueryCheck(Derivation derivation, List<ColumnDefinition> columns, Set<Long> reads) {
    static QueryCheck of(
            FlinkSql flink, Command.Derive statement, Derivation.Query query, List<Functions.JarFunction> functions) {
        Planning planning = new Planning(flink, query, functions);
        Table all = planning.result();
        Set<Long> reads = flink.reads();
        List<String> names = all.getResolvedSchema().getColumnNames();
        List<String> key =
                statement.key().stream().map(name -> column(names, name)).toList();
        List<ColumnDefinition> columns = new ArrayList<>();
        Planning.fields(all)
                .forEach(field -> columns.add(new ColumnDefinition(
                        field.getName(),
                        FlinkTypes.fromFlink(
                                field.getName(), field.getDataType().getLogicalType()),
                        false,
                        Expression.NULL)));

        Changes changes = changes(flink.changelogMode(all));
        requireMode(statement, changes);
        String rowTime = key.isEmpty() && changes == Changes.NONE ? rowTime(all, statement) : null;
        AtomicBoolean timed = new AtomicBoolean();
        new ResultSink(!key.isEmpty(), rows -> {
                    timed.set(((InternalTypeInfo<RowData>) rows.getType())
                            .toRowType().getChildren().stream().anyMatch(Planning::isRowTime));
                    return rows.sinkTo(new DiscardingSink<>());
                })
                .install(flink.tables());
        // Only the plan that the job will have says whether the column is still a row time.
        var pipeline = Planning.intoSink(Planning.select(all, names, rowTime), key);
        if (planning.isPlain()) {
            flink.translate(pipeline.compilePlan().asJsonString());
        } else {
            planning.attach(pipeline);
            flink.graph();
        }

        Derivation derivation = new Derivation(query, key, names, changes, timed.get() ? rowTime : null);
        if (derivation.showsRetractions()) {
            columns.add(new ColumnDefinition(DerivedJobs.RETRACTED, DataType.Primitive.BOOLEAN, true, Expression.NULL));
        }
        return new QueryCheck(derivation, columns, reads);
    }

    /** A filter can let the row before an update pass, and not the one after it. */
    private static Changes changes(Set<String> mode) {
        return mode.contains("D") || mode.contains("UB")
                ? Changes.REMOVED
                : mode.contains("UA") ? Changes.REPLACED : Changes.NONE;
    }

    private static void requireMode(Command.Derive statement, Changes changes) {
        Emit.Mode mode = statement.emit().mode();
        if (changes != Changes.NONE
                && (mode == Emit.Mode.ON_WATERMARK
                        || (mode == Emit.Mode.UNSAID && statement.key().isEmpty()))) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "The query's rows can change, so no watermark makes them final",
                    "Group by a window, read \"table$changes\", or add EMIT ON CHANGE or EMIT EVERY '5s' for each new version."
                            + " CREATE STREAMING TABLE keeps the latest.");
        }
    }

    /** The one that the statement names, or else the first that is never NULL. */
    private static @Nullable String rowTime(Table result, Command.Derive statement) {
        String named = statement.options().get(JobOptions.EVENT_TIME);
        return Planning.rowTimes(result).stream()
                .filter(name -> named != null
                        ? name.equalsIgnoreCase(named)
                        : !result.getResolvedSchema()
                                .getColumn(name)
                                .orElseThrow()
                                .getDataType()
                                .getLogicalType()
                                .isNullable())
                .findFirst()
                .orElse(null);
    }

    private static String column(List<String> names, String name) {
        return names.stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.COLUMN_NOT_FOUND,
                        "The query has no column " + name + " for the primary key",
                        "Its columns are " + String.join(", ", names) + "."));
    }
}
