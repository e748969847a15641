package io.streamhouse.connectors.flink.table;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.connectors.flink.stream.StreamOptions;
import io.streamhouse.connectors.flink.type.Infinities;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.factories.FactoryUtil;

/** A table's options in Flink. */
public final class TableOptions {
    public static final String IDENTIFIER = "streamhouse";

    /** For {@code table.column-expansion-strategy}: it leaves the columns that the catalog adds out of {@code SELECT *}. */
    public static final String HIDING_VIRTUAL_COLUMNS =
            "EXCLUDE_DEFAULT_VIRTUAL_METADATA_COLUMNS;EXCLUDE_ALIASED_VIRTUAL_METADATA_COLUMNS";

    public static final ConfigOption<Boolean> THROUGH_SERVER =
            ConfigOptions.key("scan.through-server").booleanType().defaultValue(false);
    public static final ConfigOption<MemorySize> SPLIT_SIZE =
            ConfigOptions.key("scan.split-size").memoryType().defaultValue(MemorySize.ofMebiBytes(32));
    public static final ConfigOption<String> AS_OF =
            ConfigOptions.key("scan.as-of").stringType().noDefaultValue();
    public static final ConfigOption<Infinities> INFINITIES =
            ConfigOptions.key("infinities").enumType(Infinities.class).defaultValue(Infinities.FAIL);

    /** Those that a user gives in an {@code OPTIONS} hint, or to the catalog for all its tables. */
    public static final List<ConfigOption<?>> SETTABLE = List.of(
            THROUGH_SERVER,
            SPLIT_SIZE,
            AS_OF,
            INFINITIES,
            StreamOptions.START,
            StreamOptions.TIME,
            StreamOptions.CHANGES_AFTER,
            StreamOptions.IDLE_ADVANCE,
            StreamOptions.LATE_ROWS,
            FactoryUtil.SOURCE_PARALLELISM,
            LookupOptions.CACHE_TYPE,
            LookupOptions.MAX_RETRIES,
            LookupOptions.PARTIAL_CACHE_MAX_ROWS,
            LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_ACCESS,
            LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_WRITE,
            LookupOptions.PARTIAL_CACHE_CACHE_MISSING_KEY);

    static final ConfigOption<String> CONNECTION =
            ConfigOptions.key("connection").stringType().noDefaultValue();
    static final ConfigOption<String> SCHEMA =
            ConfigOptions.key("schema").stringType().noDefaultValue();
    static final ConfigOption<String> TABLE =
            ConfigOptions.key("table").stringType().noDefaultValue();

    /** Those that the catalog gives each table, by which a temporary table that is made LIKE it finds it again. */
    public static final List<ConfigOption<?>> IDENTIFYING = List.of(CONNECTION, SCHEMA, TABLE);

    private TableOptions() {}

    /** The time that an option gives, which must be set. */
    public static long micros(ReadableConfig options, ConfigOption<String> option) {
        try {
            Instant time = Instant.parse(options.get(option));
            return Math.addExact(
                    Math.multiplyExact(time.getEpochSecond(), 1_000_000), time.get(ChronoField.MICRO_OF_SECOND));
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new ValidationException(
                    "'" + option.key() + "' must be a time such as 2031-05-06T10:15:00.123456Z.", e);
        }
    }

    public static Map<String, String> identifying(CatalogEndpoint endpoint, Reading reading) {
        return Map.of(
                FactoryUtil.CONNECTOR.key(), IDENTIFIER,
                CONNECTION.key(), Connections.nameOf(endpoint),
                SCHEMA.key(), reading.schema(),
                TABLE.key(), reading.table());
    }
}
