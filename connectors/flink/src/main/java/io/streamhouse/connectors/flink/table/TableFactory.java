package io.streamhouse.connectors.flink.table;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.sink.TableSink;
import io.streamhouse.connectors.flink.stream.Face;
import io.streamhouse.connectors.flink.stream.FollowedTable;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Makes the source or the sink of a catalog's table, or of a temporary table that is LIKE one. */
public final class TableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    private final @Nullable CatalogEndpoint catalog;

    /** For temporary tables, whose options say which table they are. */
    public TableFactory() {
        this.catalog = null;
    }

    public TableFactory(CatalogEndpoint catalog) {
        this.catalog = catalog;
    }

    @Override
    public String factoryIdentifier() {
        return TableOptions.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        Set<ConfigOption<?>> options = new HashSet<>(TableOptions.SETTABLE);
        options.addAll(TableOptions.IDENTIFYING);
        options.addAll(TableSink.OPTIONS);
        return options;
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        helper.validate();
        boolean streaming = context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
        BoundTable table = bind(context, helper.getOptions(), streaming);
        RowType fields = (RowType) context.getPhysicalRowDataType().getLogicalType();
        for (int index = 0; index < fields.getFieldCount(); index++) {
            Column column = table.columns().get(index);
            LogicalType declared = fields.getTypeAt(index).copy(true);
            if (!declared.equals(FlinkTypes.toFlink(column.type()).getLogicalType())
                    && !declared.equals(table.face().typeOf(column).getLogicalType())) {
                throw new ValidationException(
                        "Column " + column.name() + " of " + table.description().name() + " is "
                                + FlinkTypes.toFlink(column.type()) + ", not " + fields.getTypeAt(index) + ".");
            }
        }
        if (context.getConfiguration().get(BatchExecutionOptions.JOB_RECOVERY_ENABLED)) {
            throw new ValidationException(
                    "A batch job that a new job manager carried on would read at two moments. SET '"
                            + BatchExecutionOptions.JOB_RECOVERY_ENABLED.key() + "' = 'false'.");
        }
        if (table.face().form() != Face.Form.ONCE) {
            return new FollowedTable(table, context.getPhysicalRowDataType());
        }
        TableSource source = new TableSource(table);
        Optional<Long> asOfMillis = context.getCatalogTable().getSnapshot();
        return asOfMillis.isPresent() ? new PastSource(source, asOfMillis.get()) : source;
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        helper.validate();
        return new TableSink(bind(context, helper.getOptions(), false), (RowType)
                context.getPhysicalRowDataType().getLogicalType());
    }

    private BoundTable bind(Context context, ReadableConfig options, boolean streaming) {
        CatalogEndpoint endpoint = catalog != null ? catalog : Connections.named(options.get(TableOptions.CONNECTION));
        ObjectIdentifier name = context.getObjectIdentifier();
        Reading reading = new Reading(
                catalog != null ? name.getDatabaseName() : options.get(TableOptions.SCHEMA),
                catalog != null ? name.getObjectName() : options.get(TableOptions.TABLE),
                null,
                asOfMicros(context, options));
        Face face = Face.of(new EngineClient(endpoint).catalog(), reading, streaming);
        List<Column> columns = ((RowType) context.getPhysicalRowDataType().getLogicalType())
                .getFieldNames().stream()
                        .map(field -> face.columns().stream()
                                .filter(column -> column.name().equals(field))
                                .findFirst()
                                .orElseThrow(() ->
                                        new ValidationException(face.table().name() + " has no column " + field + ".")))
                        .toList();
        return new BoundTable(endpoint, reading, face, columns, options);
    }

    private static @Nullable Long asOfMicros(Context context, ReadableConfig options) {
        Optional<Long> clause = context.getCatalogTable().getSnapshot().map(TimeUnit.MILLISECONDS::toMicros);
        String option = options.get(TableOptions.AS_OF);
        if (option == null) {
            return clause.orElse(null);
        }
        if (clause.isPresent()) {
            throw new ValidationException("A table takes FOR SYSTEM_TIME AS OF or 'scan.as-of', not both.");
        }
        return TableOptions.micros(options, TableOptions.AS_OF);
    }
}
