package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.engine.EngineCatalog;
import io.streamhouse.catalog.engine.Reading;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Names, columns, statistics and pushdown, for one transaction. */
final class StreamhouseMetadata implements ConnectorMetadata {
    private static final Set<ErrorCode> MISSING = Set.of(ErrorCode.SCHEMA_NOT_FOUND, ErrorCode.TABLE_NOT_FOUND);
    /** One table that cannot be read must not hide the others from a listing. */
    private static final Set<ErrorCode> UNLISTED = Set.of(
            ErrorCode.SCHEMA_NOT_FOUND,
            ErrorCode.TABLE_NOT_FOUND,
            ErrorCode.TABLE_REFUSED,
            ErrorCode.TABLE_NOT_READY,
            ErrorCode.PERMISSION_DENIED);

    private final EngineCatalog catalog;
    private final Moments moments;

    StreamhouseMetadata(EngineCatalog catalog, Moments moments) {
        this.catalog = catalog;
        this.moments = moments;
    }

    @Override
    public void cleanupQuery(ConnectorSession session) {
        moments.release(session.getQueryId());
    }

    @Override
    public List<String> listSchemaNames(ConnectorSession session) {
        return Failure.call(catalog::schemas);
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema) {
        return readings(session, schema)
                .map(StreamhouseMetadata::name)
                .distinct()
                .toList();
    }

    private Stream<Reading> readings(ConnectorSession session, Optional<String> schema) {
        return listSchemaNames(session).stream()
                .filter(each -> schema.isEmpty() || schema.get().equalsIgnoreCase(each))
                .flatMap(each -> unless(MISSING, () -> catalog.tables(each)).orElse(List.of()).stream()
                        .map(table -> Reading.latest(each, table)));
    }

    @Override
    public Iterator<RelationColumnsMetadata> streamRelationColumns(
            ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> relationFilter) {
        Map<SchemaTableName, Reading> tables = new LinkedHashMap<>();
        readings(session, schema).forEach(reading -> tables.putIfAbsent(name(reading), reading));
        return relationFilter.apply(tables.keySet()).stream()
                .map(tables::get)
                .flatMap(reading -> unless(UNLISTED, () -> Scan.of(reading, catalog.describe(reading))).stream())
                .map(scan -> RelationColumnsMetadata.forTable(name(scan.reading()), columns(scan)))
                .iterator();
    }

    @Override
    public @Nullable ConnectorTableHandle getTableHandle(
            ConnectorSession session,
            SchemaTableName table,
            Optional<ConnectorTableVersion> start,
            Optional<ConnectorTableVersion> end) {
        if (start.isPresent()) {
            throw new TrinoException(
                    StandardErrorCode.NOT_SUPPORTED, "A range of versions cannot be read. Read the table's $history.");
        }
        Reading reading = new Reading(
                table.getSchemaName(),
                table.getTableName(),
                Failure.call(() -> moments.of(session.getQueryId())),
                end.map(version -> TimeTravel.micros(
                                version, session.getTimeZoneKey().getZoneId()))
                        .orElse(null));
        return unless(MISSING, () -> Scan.of(reading, catalog.describe(reading)))
                .orElse(null);
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle table) {
        Scan scan = (Scan) table;
        return new ConnectorTableMetadata(name(scan.reading()), columns(scan));
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table) {
        Map<String, ColumnHandle> handles = new LinkedHashMap<>();
        for (ScanColumn column : ((Scan) table).columns()) {
            if (handles.put(column.metadata().getName(), column) != null) {
                throw new TrinoException(
                        StandardErrorCode.NOT_SUPPORTED,
                        "Trino cannot tell column " + column + " from another that differs only in letter case");
            }
        }
        return handles;
    }

    @Override
    public ColumnMetadata getColumnMetadata(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column) {
        return ((ScanColumn) column).metadata();
    }

    @Override
    public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle table) {
        Scan scan = (Scan) table;
        Estimate rows = Estimate.of((double) scan.rows());
        TableStatistics.Builder statistics = TableStatistics.builder().setRowCount(rows);
        for (ScanColumn column : scan.columns()) {
            if (scan.key().equals(List.of(column.name()))) {
                statistics.setColumnStatistics(
                        column,
                        ColumnStatistics.builder()
                                .setNullsFraction(Estimate.zero())
                                .setDistinctValuesCount(rows)
                                .build());
            }
        }
        return statistics.build();
    }

    @Override
    public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
            ConnectorSession session,
            ConnectorTableHandle table,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments) {
        Scan scan = (Scan) table;
        Set<ColumnHandle> wanted = Set.copyOf(assignments.values());
        List<ScanColumn> kept = scan.columns().stream().filter(wanted::contains).toList();
        if (kept.equals(scan.columns())) {
            return Optional.empty();
        }
        List<Assignment> same = assignments.entrySet().stream()
                .map(each -> new Assignment(each.getKey(), each.getValue(), ((ScanColumn) each.getValue()).trinoType()))
                .toList();
        return Optional.of(new ProjectionApplicationResult<>(scan.withColumns(kept), projections, same, false));
    }

    @Override
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session, ConnectorTableHandle table, Constraint constraint) {
        Scan scan = (Scan) table;
        TupleDomain<ScanColumn> filter = scan.filter().intersect(Filters.usable(constraint.getSummary()));
        if (scan.limit() != null || filter.equals(scan.filter())) {
            return Optional.empty();
        }
        return Optional.of(new ConstraintApplicationResult<>(
                scan.withFilter(filter), constraint.getSummary(), constraint.getExpression(), false));
    }

    @Override
    public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
            ConnectorSession session, ConnectorTableHandle table, long limit) {
        Scan scan = (Scan) table;
        return scan.limit() != null && scan.limit() <= limit
                ? Optional.empty()
                : Optional.of(new LimitApplicationResult<>(scan.withLimit(limit), false, false));
    }

    @Override
    public ConnectorInsertTableHandle beginInsert(
            ConnectorSession session, ConnectorTableHandle table, List<ColumnHandle> columns, RetryMode retry) {
        throw readOnly();
    }

    @Override
    public ColumnHandle getMergeRowIdColumnHandle(ConnectorSession session, ConnectorTableHandle table) {
        throw readOnly();
    }

    private static TrinoException readOnly() {
        return new TrinoException(
                StandardErrorCode.NOT_SUPPORTED,
                "This connector only reads. Write through Streamhouse's own SQL, or to the table's source.");
    }

    private static SchemaTableName name(Reading reading) {
        return new SchemaTableName(reading.schema(), reading.table());
    }

    private static List<ColumnMetadata> columns(Scan scan) {
        return scan.columns().stream().map(ScanColumn::metadata).toList();
    }

    private static <T> Optional<T> unless(Set<ErrorCode> expected, Supplier<T> call) {
        return Failure.call(() -> {
            try {
                return Optional.of(call.get());
            } catch (StreamhouseException e) {
                if (expected.contains(e.code())) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }
}
