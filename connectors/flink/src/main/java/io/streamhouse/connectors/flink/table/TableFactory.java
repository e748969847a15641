package io.streamhouse.connectors.flink.table;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.sink.TableSink;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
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
        BoundTable table = bind(context, helper.getOptions());
        RowType fields = (RowType) context.getPhysicalRowDataType().getLogicalType();
        for (int index = 0; index < fields.getFieldCount(); index++) {
            Column column = table.columns().get(index);
            if (!fields.getTypeAt(index)
                    .copy(true)
                    .equals(FlinkTypes.toFlink(column.type()).getLogicalType())) {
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
        boolean streaming = context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
        TableSource source = new TableSource(table, streaming);
        Optional<Long> asOfMillis = context.getCatalogTable().getSnapshot();
        return asOfMillis.isPresent() ? new PastSource(source, asOfMillis.get()) : source;
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        helper.validate();
        return new TableSink(bind(context, helper.getOptions()), (RowType)
                context.getPhysicalRowDataType().getLogicalType());
    }

    private BoundTable bind(Context context, ReadableConfig options) {
        CatalogEndpoint endpoint = catalog != null ? catalog : Connections.named(options.get(TableOptions.CONNECTION));
        ObjectIdentifier name = context.getObjectIdentifier();
        Reading reading = new Reading(
                catalog != null ? name.getDatabaseName() : options.get(TableOptions.SCHEMA),
                catalog != null ? name.getObjectName() : options.get(TableOptions.TABLE),
                null,
                asOfMicros(context, options));
        TableDescription description = new EngineClient(endpoint).catalog().describe(reading);
        List<Column> columns = ((RowType) context.getPhysicalRowDataType().getLogicalType())
                .getFieldNames().stream()
                        .map(field -> description.columns().stream()
                                .filter(column -> column.name().equals(field))
                                .findFirst()
                                .orElseThrow(() ->
                                        new ValidationException(description.name() + " has no column " + field + ".")))
                        .toList();
        return new BoundTable(endpoint, reading, description, columns, options);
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
        try {
            Instant time = Instant.parse(option);
            return Math.addExact(
                    Math.multiplyExact(time.getEpochSecond(), 1_000_000), time.get(ChronoField.MICRO_OF_SECOND));
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new ValidationException("'scan.as-of' must be a time such as 2031-05-06T10:15:00.123456Z.", e);
        }
    }
}
