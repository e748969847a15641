package io.streamhouse.connectors.flink.catalog;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineCatalog;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.connectors.flink.stream.Face;
import io.streamhouse.connectors.flink.table.TableFactory;
import io.streamhouse.connectors.flink.table.TableOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.factories.Factory;
import org.jspecify.annotations.Nullable;

/** One principal's schemas and tables, as Flink's databases and tables. It caches nothing: every call asks the server. */
public final class StreamhouseCatalog extends TablesOnlyCatalog {

    private final CatalogEndpoint endpoint;
    private final EngineCatalog catalog;
    private final Definitions definitions;
    private final ForgottenTimes times = new ForgottenTimes();
    private final Map<String, String> tableOptions;
    private volatile Supplier<ReadableConfig> session = Configuration::new;

    public StreamhouseCatalog(String name, CatalogEndpoint endpoint) {
        this(name, endpoint, ReadCatalog.SYSTEM_SCHEMA, Map.of());
    }

    /** Every table gets the given {@link TableOptions}. */
    public StreamhouseCatalog(
            String name, CatalogEndpoint endpoint, String defaultSchema, Map<String, String> tableOptions) {
        super(name, defaultSchema);
        EngineClient client = new EngineClient(endpoint);
        this.endpoint = endpoint;
        this.catalog = client.catalog();
        this.definitions = new Definitions(client::execute);
        this.tableOptions = Map.copyOf(tableOptions);
    }

    /** Row times and the suffixes of streaming depend on the session's runtime mode. Until told, the catalog takes it to be streaming. */
    public StreamhouseCatalog inSession(Supplier<ReadableConfig> settings) {
        session = settings;
        return this;
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new TableFactory(endpoint));
    }

    @Override
    public List<String> listDatabases() {
        return catalog.schemas();
    }

    @Override
    public boolean databaseExists(String name) {
        return name.equals(ReadCatalog.SYSTEM_SCHEMA)
                || listDatabases().stream().anyMatch(name::equalsIgnoreCase);
    }

    @Override
    public CatalogDatabase getDatabase(String name) throws DatabaseNotExistException {
        requireDatabase(name);
        return new CatalogDatabaseImpl(Map.of(), null);
    }

    @Override
    public void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists)
            throws DatabaseAlreadyExistException {
        if (!databaseExists(name)) {
            definitions.createSchema(name, database);
        } else if (!ignoreIfExists) {
            throw new DatabaseAlreadyExistException(getName(), name);
        }
    }

    @Override
    public void dropDatabase(String name, boolean ignoreIfNotExists, boolean cascade) throws DatabaseNotExistException {
        if (!ignoreIfNotExists || databaseExists(name)) {
            requireDatabase(name);
            definitions.dropSchema(name, cascade);
        }
    }

    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        requireDatabase(database);
        return catalog.tables(database);
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return find(reading(path, null)).isPresent();
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        return table(path, times.meant(path, null));
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path, long asOfMillis) throws TableNotExistException {
        CatalogTable table = table(path, asOfMillis);
        // Only now, so that a time that is refused is not held against the next statement.
        times.meant(path, asOfMillis);
        return table;
    }

    @Override
    public CatalogTableStatistics getTableStatistics(ObjectPath path) {
        return find(reading(path, null))
                .map(Face::table)
                .filter(table -> table.rows() > 0)
                .map(table -> new CatalogTableStatistics(table.rows(), -1, -1, -1))
                .orElse(CatalogTableStatistics.UNKNOWN);
    }

    @Override
    public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
            throws DatabaseNotExistException {
        requireDatabase(path.getDatabaseName());
        definitions.createTable(path, table, ignoreIfExists);
    }

    @Override
    public void dropTable(ObjectPath path, boolean ignoreIfNotExists) {
        definitions.dropTable(path, ignoreIfNotExists);
    }

    @Override
    public void renameTable(ObjectPath path, String name, boolean ignoreIfNotExists) {
        if (!ignoreIfNotExists || tableExists(path)) {
            definitions.renameTable(path, name);
        }
    }

    @Override
    public void alterTable(
            ObjectPath path, CatalogBaseTable table, List<TableChange> changes, boolean ignoreIfNotExists) {
        if (!ignoreIfNotExists || tableExists(path)) {
            definitions.alterTable(path, changes);
        }
    }

    private CatalogTable table(ObjectPath path, @Nullable Long asOfMillis) throws TableNotExistException {
        Reading reading = reading(path, asOfMillis);
        Face table = find(reading).orElseThrow(() -> new TableNotExistException(getName(), path));
        Map<String, String> options = new HashMap<>(tableOptions);
        options.putAll(TableOptions.identifying(endpoint, reading));
        return CatalogTables.of(table, options, asOfMillis);
    }

    private static Reading reading(ObjectPath path, @Nullable Long asOfMillis) {
        Long asOfMicros = asOfMillis == null ? null : TimeUnit.MILLISECONDS.toMicros(asOfMillis);
        return new Reading(path.getDatabaseName(), path.getObjectName(), null, asOfMicros);
    }

    private Optional<Face> find(Reading reading) {
        boolean streaming = session.get().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
        try {
            return Optional.of(Face.of(catalog, reading, streaming));
        } catch (StreamhouseException e) {
            if (e.code() == ErrorCode.TABLE_NOT_FOUND || e.code() == ErrorCode.SCHEMA_NOT_FOUND) {
                return Optional.empty();
            }
            throw new CatalogException(StreamhouseException.describe(e), e);
        }
    }

    private void requireDatabase(String name) throws DatabaseNotExistException {
        if (!databaseExists(name)) {
            throw new DatabaseNotExistException(getName(), name);
        }
    }
}
