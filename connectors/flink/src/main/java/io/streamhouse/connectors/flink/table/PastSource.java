package io.streamhouse.connectors.flink.table;

import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;

/**
 * A table under {@code FOR SYSTEM_TIME AS OF TIMESTAMP}. Flink's planner leaves that time out when it compares scans, so a query
 * that names one table at two times would read it at one of them twice. It does compare the keys of metadata columns, so each time
 * gets a column with a key of its own. A pushed projection would drop that column, and so there is none.
 */
public final class PastSource
        implements ScanTableSource, SupportsReadingMetadata, SupportsFilterPushDown, SupportsLimitPushDown {
    private static final String COLUMN = "_as_of";
    private static final DataType TYPE = DataTypes.TIMESTAMP_LTZ(3);

    private final TableSource rows;
    private final long asOfMillis;

    PastSource(TableSource rows, long asOfMillis) {
        this.rows = rows;
        this.asOfMillis = asOfMillis;
    }

    /** Adds the column, under a name that none of the others has. */
    public static void mark(Schema.Builder schema, List<String> others, long asOfMillis) {
        String name = COLUMN;
        while (others.contains(name)) {
            name = "_" + name;
        }
        schema.columnByMetadata(name, TYPE, key(asOfMillis), true);
    }

    private static String key(long asOfMillis) {
        return "as-of-" + asOfMillis;
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return Map.of(key(asOfMillis), TYPE);
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType produced) {}

    @Override
    public boolean supportsMetadataProjection() {
        return false;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return rows.scan(asOfMillis);
    }

    @Override
    public Result applyFilters(List<ResolvedExpression> filters) {
        return rows.applyFilters(filters);
    }

    @Override
    public void applyLimit(long limit) {
        rows.applyLimit(limit);
    }

    @Override
    public DynamicTableSource copy() {
        return new PastSource((TableSource) rows.copy(), asOfMillis);
    }

    @Override
    public String asSummaryString() {
        return rows.asSummaryString();
    }
}
