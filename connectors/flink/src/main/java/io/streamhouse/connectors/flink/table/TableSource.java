package io.streamhouse.connectors.flink.table;

import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.lookup.ServerLookup;
import io.streamhouse.connectors.flink.scan.Scan;
import io.streamhouse.connectors.flink.scan.ScanSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/** Reads one table: as of one moment, or by key. */
final class TableSource
        implements ScanTableSource,
                LookupTableSource,
                SupportsProjectionPushDown,
                SupportsFilterPushDown,
                SupportsLimitPushDown {
    private static final long LEAST_SPLIT_BYTES = 64 << 10;

    private final BoundTable table;

    private Selection selection;

    TableSource(BoundTable table) {
        this.table = table;
        this.selection = new Selection(table.columns(), List.of(), null);
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return scan(null);
    }

    /** A time that is given follows the columns in each row. */
    ScanRuntimeProvider scan(@Nullable Long stampMillis) {
        ReadableConfig options = table.options();
        Scan scan = new Scan(
                selection.request(table.reading()),
                selection.columns(),
                options.get(TableOptions.THROUGH_SERVER),
                Math.max(LEAST_SPLIT_BYTES, options.get(TableOptions.SPLIT_SIZE).getBytes()),
                options.get(TableOptions.INFINITIES),
                table.description().rows(),
                stampMillis);
        return SourceProvider.of(new ScanSource(table.endpoint(), scan), options.get(FactoryUtil.SOURCE_PARALLELISM));
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        return ServerLookup.provider(
                table.endpoint(),
                table.reading(),
                selection.columns(),
                context.getKeys(),
                table.options().get(TableOptions.INFINITIES),
                table.options());
    }

    /** Those that are used must be named, or the planner would take scans with different filters for the same. */
    @Override
    public Result applyFilters(List<ResolvedExpression> filters) {
        List<ResolvedExpression> used = new ArrayList<>();
        List<Condition> conditions = new ArrayList<>();
        for (ResolvedExpression filter : filters) {
            new Filters(table.columns()).condition(filter).ifPresent(condition -> {
                used.add(filter);
                conditions.add(condition);
            });
        }
        selection = new Selection(selection.columns(), conditions, selection.limit());
        return Result.of(used, filters);
    }

    @Override
    public void applyLimit(long limit) {
        selection = new Selection(selection.columns(), selection.conditions(), limit);
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, org.apache.flink.table.types.DataType produced) {
        List<Column> columns =
                Arrays.stream(fields).map(path -> table.columns().get(path[0])).toList();
        selection = new Selection(columns, selection.conditions(), selection.limit());
    }

    @Override
    public DynamicTableSource copy() {
        TableSource copy = new TableSource(table);
        copy.selection = selection;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Streamhouse " + table.description().name();
    }
}
