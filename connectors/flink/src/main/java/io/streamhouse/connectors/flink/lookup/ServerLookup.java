package io.streamhouse.connectors.flink.lookup;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.connectors.flink.type.Constants;
import io.streamhouse.connectors.flink.type.FlinkRows;
import io.streamhouse.connectors.flink.type.Infinities;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.connector.source.lookup.PartialCachingLookupProvider;
import org.apache.flink.table.connector.source.lookup.cache.DefaultLookupCache;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Asks the server for the rows that have a key, as they are at its latest cut. */
public final class ServerLookup extends LookupFunction {
    private static final long serialVersionUID = 1L;
    private static final long PAUSE_MILLIS = 1_000;

    /** The keys are places among the columns. */
    record Query(Reading reading, List<Column> columns, List<Integer> keys, Infinities infinities, int retries) {}

    private record Opened(Query query, EngineClient client, FlinkRows converter) {}

    private final CatalogEndpoint endpoint;
    /** As JSON, since the catalog's records are not serializable. */
    private final String query;

    private transient @Nullable Opened opened;

    private ServerLookup(CatalogEndpoint endpoint, Query query) {
        this.endpoint = endpoint;
        this.query = Json.write(query);
    }

    /** With the cache that Flink's standard options ask for. */
    public static LookupFunctionProvider provider(
            CatalogEndpoint endpoint,
            Reading reading,
            List<Column> columns,
            int[][] keyPaths,
            Infinities infinities,
            ReadableConfig options) {
        List<Integer> keys = Arrays.stream(keyPaths).map(path -> path[0]).toList();
        if (keys.stream().anyMatch(key -> columns.get(key).type() instanceof DataType.ListOf)) {
            throw new ValidationException("A lookup cannot be by an array.");
        }
        ServerLookup lookup = new ServerLookup(
                endpoint, new Query(reading, columns, keys, infinities, options.get(LookupOptions.MAX_RETRIES)));
        return switch (options.get(LookupOptions.CACHE_TYPE)) {
            case NONE -> LookupFunctionProvider.of(lookup);
            case PARTIAL -> PartialCachingLookupProvider.of(lookup, DefaultLookupCache.fromConfig(options));
            case FULL ->
                throw new ValidationException(
                        "'lookup.cache' is NONE or PARTIAL. To hold a whole table, use a plain join.");
        };
    }

    @Override
    public void open(FunctionContext context) {
        Query parsed = Json.read(query, Query.class);
        opened = new Opened(parsed, new EngineClient(endpoint), new FlinkRows(parsed.columns(), parsed.infinities()));
    }

    @Override
    public Collection<RowData> lookup(RowData key) throws IOException {
        Opened open = Objects.requireNonNull(opened);
        List<Object> values = new ArrayList<>();
        for (int place : open.query().keys()) {
            Object given = ((GenericRowData) key).getField(values.size());
            DataType type = open.query().columns().get(place).type();
            Optional<Object> value = given == null ? Optional.empty() : Constants.exactly(type, given);
            if (value.isEmpty()) {
                return List.of();
            }
            values.add(value.get());
        }
        for (int attempt = 0; ; attempt++) {
            try {
                return fetch(open, values);
            } catch (UncheckedIOException | StreamhouseException e) {
                boolean passing = !(e instanceof StreamhouseException refusal)
                        || refusal.code() == ErrorCode.UNAVAILABLE
                        || refusal.code() == ErrorCode.TOO_MANY_QUERIES;
                if (!passing || attempt >= open.query().retries()) {
                    throw e;
                }
                pause(attempt);
            }
        }
    }

    private static List<RowData> fetch(Opened open, List<Object> values) throws IOException {
        Query query = open.query();
        List<Condition> conditions = new ArrayList<>();
        for (int index = 0; index < values.size(); index++) {
            Column column = query.columns().get(query.keys().get(index));
            conditions.add(new Condition(
                    column.name(), List.of(Condition.Range.only(column.type(), values.get(index))), false));
        }
        List<String> names = query.columns().stream().map(Column::name).toList();
        List<RowData> found = new ArrayList<>();
        try (RowFrames.Reader rows = open.client()
                .rows(RowSplit.whole(new ScanRequest(query.reading(), names, conditions, null)), query.columns())) {
            for (@Nullable Object[] row = rows.next(); row != null; row = rows.next()) {
                if (matches(row, query.keys(), values)) {
                    found.add(open.converter().convert(RowKind.INSERT, row));
                }
            }
        }
        return found;
    }

    /** The server may give more rows than the conditions ask for, and Flink does not compare the keys again. */
    private static boolean matches(@Nullable Object[] row, List<Integer> keys, List<Object> values) {
        for (int index = 0; index < keys.size(); index++) {
            Object stored = row[keys.get(index)];
            boolean equal = (stored instanceof Float || stored instanceof Double)
                    ? ((Number) stored).doubleValue() == ((Number) values.get(index)).doubleValue()
                    : Objects.deepEquals(stored, values.get(index));
            if (!equal) {
                return false;
            }
        }
        return true;
    }

    private static void pause(int attempt) throws InterruptedIOException {
        try {
            Thread.sleep(PAUSE_MILLIS * (attempt + 1));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the task is being cancelled");
        }
    }
}
