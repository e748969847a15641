package io.streamhouse.server.derived;

import static org.apache.flink.table.api.Expressions.$;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import io.streamhouse.jobs.derived.Absence;
import io.streamhouse.jobs.derived.ResultSink;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.objects.FlinkSql;
import io.streamhouse.sql.continuous.AbsenceClause;
import io.streamhouse.sql.syntax.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TablePipeline;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.utils.DataTypeUtils;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The steps from a query's text to its sink, which CREATE and the job both take. For one thread. */
final class Planning {
    private static final String NUMBER = "$number";
    private static final String TIME = "$time";

    private final StreamTableEnvironment tables;
    private final Derivation.Query query;

    Planning(FlinkSql flink, Derivation.Query query, List<Functions.JarFunction> functions) {
        this.query = query;
        tables = flink.tables();
        flink.readWith(query.tableOptions());
        query.settings().forEach(tables.getConfig()::set);
        functions.forEach(each -> flink.addFunction(each.name(), each.className(), each.jar()));
    }

    /** Whether the job is one SQL plan, which can be stored. */
    boolean isPlain() {
        return AbsenceClause.first(query.text()).isEmpty();
    }

    Table result() {
        String text = query.text();
        for (int count = 1; ; count++) {
            Optional<AbsenceClause> clause = AbsenceClause.first(text);
            if (clause.isEmpty()) {
                return tables.sqlQuery(text);
            }
            String name = "$absence" + count;
            text = clause.get().replacedBy(view(name, tables.fromDataStream(absence(clause.get(), name))));
        }
    }

    private DataStream<Row> absence(AbsenceClause clause, String name) {
        String rows = view(name + "-rows", numbered(clause, name));
        String time = quoted(clause.eventTime());
        String head = "CAST(" + quoted(NUMBER) + " AS BIGINT) AS " + quoted(NUMBER) + ", ";
        Table found = tables.sqlQuery(clause.matches(
                rows,
                "LAST(" + quoted(NUMBER) + ") AS " + quoted(NUMBER) + ", MATCH_ROWTIME(" + time + ") AS "
                        + quoted(TIME)));
        List<String> shown = new ArrayList<>(found.getResolvedSchema().getColumnNames());
        shown.removeAll(List.of(NUMBER, TIME));
        if (shown.isEmpty()) {
            throw new StreamhouseException(
                    ErrorCode.QUERY_FAILED, "The pattern gives no column", "Give it PARTITION BY or MEASURES.");
        }
        Table matches = tables.sqlQuery("SELECT " + head + quoted(TIME) + ", TRUE AS `$match`, "
                + shown.stream().map(Planning::quoted).collect(Collectors.joining(", "))
                + " FROM " + view(name + "-matches", found));
        matches = select(matches, matches.getResolvedSchema().getColumnNames(), TIME);
        List<DataTypes.Field> fields = fields(matches).stream()
                .map(field ->
                        DataTypes.FIELD(field.getName(), field.getDataType().nullable()))
                .toList();
        Table forbidden = tables.sqlQuery("SELECT " + head + time + " AS " + quoted(TIME) + ", FALSE AS `$match`, "
                + fields.stream()
                        .filter(field -> shown.contains(field.getName()))
                        .map(field -> clause.partition().contains(field.getName())
                                ? quoted(field.getName())
                                : "CAST(NULL AS "
                                        + field.getDataType().getLogicalType().asSerializableString() + ") AS "
                                        + quoted(field.getName()))
                        .collect(Collectors.joining(", "))
                + " " + clause.forbidden(rows));
        DataType type = DataTypes.ROW(fields);
        return Absence.of(
                tables.<Row>toDataStream(matches, type).union(tables.<Row>toDataStream(forbidden, type)),
                type,
                clause.partition().size(),
                clause.within(),
                name);
    }

    /** It has only the columns that the clause names, so that the job's state fits when the input gains others. */
    private Table numbered(AbsenceClause clause, String name) {
        Table all = tables.sqlQuery(clause.input());
        String time = clause.eventTime();
        if (!rowTimes(all).contains(time)) {
            throw new StreamhouseException(
                    ErrorCode.QUERY_FAILED,
                    "The pattern is ordered by " + time + ", which is not the event time of its input",
                    "Order it by a stream's event_time or _arrived_at, or by _changed_at in \"table$changes\".");
        }
        Table used = select(
                all,
                all.getResolvedSchema().getColumnNames().stream()
                        .filter(clause.names()::contains)
                        .toList(),
                time);
        List<DataTypes.Field> fields = new ArrayList<>(fields(used));
        DataStream<Row> rows = tables.toDataStream(used, DataTypes.ROW(fields));
        fields.add(DataTypes.FIELD(NUMBER, DataTypes.BIGINT()));
        return tables.fromDataStream(
                Absence.numbered(rows, DataTypes.ROW(fields), name + "-number"),
                Schema.newBuilder().watermark(time, "SOURCE_WATERMARK()").build());
    }

    private String view(String name, Table table) {
        tables.createTemporaryView(quoted(name), table);
        return quoted(name);
    }

    /** The columns that may be a row time. One that has been through a join or a grouping is none after all. */
    static List<String> rowTimes(Table table) {
        return table.getResolvedSchema().getColumns().stream()
                .filter(column -> isRowTime(column.getDataType().getLogicalType()))
                .map(column -> column.getName())
                .toList();
    }

    static boolean isRowTime(LogicalType type) {
        return LogicalTypeChecks.canBeTimeAttributeType(type) && LogicalTypeChecks.isRowtimeAttribute(type);
    }

    /** Those columns, of which only one stays a row time, since Flink passes on no more. */
    static Table select(Table table, List<String> columns, @Nullable String rowTime) {
        List<String> times = rowTimes(table);
        return table.select(columns.stream()
                .map(name -> times.contains(name) && !name.equals(rowTime)
                        ? $(name).cast(plainTime(table, name)).as(name)
                        : $(name))
                .toArray(Expression[]::new));
    }

    private static DataType plainTime(Table table, String name) {
        return table.getResolvedSchema()
                        .getColumn(name)
                        .orElseThrow()
                        .getDataType()
                        .getLogicalType()
                        .is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                ? DataTypes.TIMESTAMP_LTZ(FlinkTypes.MICROSECOND_DIGITS)
                : DataTypes.TIMESTAMP(FlinkTypes.MICROSECOND_DIGITS);
    }

    static List<DataTypes.Field> fields(Table table) {
        return table.getResolvedSchema().getColumns().stream()
                .map(column ->
                        DataTypes.FIELD(column.getName(), DataTypeUtils.removeTimeAttribute(column.getDataType())))
                .toList();
    }

    static TablePipeline intoSink(Table result, List<String> key) {
        Schema.Builder schema = Schema.newBuilder();
        fields(result)
                .forEach(field -> schema.column(
                        field.getName(),
                        key.contains(field.getName())
                                ? field.getDataType().notNull()
                                : field.getDataType().nullable()));
        return result.insertInto(ResultSink.table((key.isEmpty() ? schema : schema.primaryKey(key)).build()));
    }

    /** Adds the operators to the environment. */
    void attach(TablePipeline pipeline) {
        tables.createStatementSet().add(pipeline).attachAsDataStream();
    }

    private static String quoted(String name) {
        return Dialect.FLINK.name(name);
    }
}
