package io.streamhouse.server.runtime.flink;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.connectors.flink.catalog.StreamhouseCatalog;
import io.streamhouse.connectors.flink.table.TableOptions;
import io.streamhouse.server.runtime.FatalErrors;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.table.gateway.api.operation.OperationHandle;
import org.apache.flink.table.gateway.api.results.ResultSet;
import org.apache.flink.table.gateway.api.session.SessionEnvironment;
import org.apache.flink.table.gateway.api.session.SessionHandle;
import org.apache.flink.table.gateway.rest.SqlGatewayRestEndpoint;
import org.apache.flink.table.gateway.service.SqlGatewayServiceImpl;
import org.apache.flink.table.gateway.service.context.DefaultContext;
import org.apache.flink.table.gateway.service.session.Session;
import org.apache.flink.table.gateway.service.session.SessionManagerImpl;
import org.apache.flink.util.ConfigurationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flink's SQL gateway, on loopback. It runs jobs on the server's Flink, and every session starts in the catalog
 * {@value #CATALOG}. The planner is loaded by the first statement.
 */
public final class EmbeddedGateway implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedGateway.class);
    private static final String CATALOG = "streamhouse";
    private static final int MOST_SESSIONS = 100;
    private static final int MOST_TASKS = 8;
    private static final int REST_THREADS = 8;

    private final SessionManagerImpl sessions;
    private final SqlGatewayRestEndpoint rest;

    private EmbeddedGateway(SessionManagerImpl sessions, SqlGatewayRestEndpoint rest) {
        this.sessions = sessions;
        this.rest = rest;
    }

    /** Flink may have no S3 file system, so only a local warehouse is read by its tasks. */
    public static EmbeddedGateway start(
            InetAddress near, int port, Map<String, String> cluster, CatalogEndpoint endpoint, boolean localWarehouse) {
        Map<String, String> tableOptions =
                localWarehouse ? Map.of() : Map.of(TableOptions.THROUGH_SERVER.key(), "true");
        SessionManagerImpl sessions = new SessionManagerImpl(new DefaultContext(sessionOptions(cluster), List.of())) {
            @Override
            public synchronized Session openSession(SessionEnvironment asked) {
                StreamhouseCatalog catalog =
                        new StreamhouseCatalog(CATALOG, endpoint, ReadCatalog.SYSTEM_SCHEMA, tableOptions);
                SessionEnvironment.Builder environment = SessionEnvironment.newBuilder()
                        .setSessionEndpointVersion(asked.getSessionEndpointVersion())
                        .addSessionConfig(asked.getSessionConfig())
                        .registerCatalog(CATALOG, catalog)
                        .setDefaultCatalog(CATALOG);
                asked.getSessionName().ifPresent(environment::setSessionName);
                Session session = super.openSession(environment.build());
                catalog.inSession(() -> Configuration.fromMap(session.getSessionConfig()));
                return session;
            }
        };
        sessions.start();
        try {
            Endpoint rest = new Endpoint(restOptions(near, port), sessions);
            rest.start();
            return new EmbeddedGateway(sessions, rest);
        } catch (Exception failure) {
            sessions.stop();
            throw new FatalErrors("Flink's SQL gateway").couldNotStart("port " + port, failure);
        }
    }

    private static Configuration restOptions(InetAddress near, int port) {
        Configuration options = new Configuration();
        EmbeddedFlink.listen(options, port);
        // It asks for no token, so it stays on loopback, where each server of a machine may have an address of its own.
        if (near.isLoopbackAddress()) {
            options.set(RestOptions.ADDRESS, near.getHostAddress());
            options.set(RestOptions.BIND_ADDRESS, near.getHostAddress());
        }
        options.set(RestOptions.SERVER_NUM_THREADS, REST_THREADS);
        return options;
    }

    private static Map<String, String> sessionOptions(Map<String, String> cluster) {
        int tasks = Math.min(MOST_TASKS, Runtime.getRuntime().availableProcessors());
        Map<String, String> options = new HashMap<>(cluster);
        options.putAll(Map.ofEntries(
                Map.entry("execution.target", "remote"),
                Map.entry("execution.attached", "true"),
                // Flink's JDBC driver would give a stream's retractions as rows.
                Map.entry("execution.runtime-mode", "batch"),
                Map.entry("parallelism.default", Integer.toString(tasks)),
                Map.entry("table.local-time-zone", "UTC"),
                Map.entry("table.column-expansion-strategy", TableOptions.HIDING_VIRTUAL_COLUMNS),
                Map.entry("sql-gateway.session.max-num", Integer.toString(MOST_SESSIONS))));
        return options;
    }

    @Override
    public void close() {
        try {
            rest.stop();
        } catch (Exception failure) {
            LOG.warn("Flink's SQL gateway did not stop cleanly", failure);
        }
        sessions.stop();
    }

    /** Flink's clients ask again at once when a query has no rows yet, which would take a core from the query itself. */
    private static final class PacedService extends SqlGatewayServiceImpl {
        private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

        PacedService(SessionManagerImpl sessions) {
            super(sessions);
        }

        @Override
        public ResultSet fetchResults(SessionHandle session, OperationHandle operation, long token, int mostRows) {
            ResultSet result = super.fetchResults(session, operation, token, mostRows);
            if (result.getResultType() == ResultSet.ResultType.PAYLOAD
                    && result.getData().isEmpty()) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
            return result;
        }
    }

    /** Without the scheduler of Flink's materialized tables, which this catalog does not hold. */
    @SuppressWarnings("try") // It is not used as a resource.
    private static final class Endpoint extends SqlGatewayRestEndpoint {
        Endpoint(Configuration options, SessionManagerImpl sessions) throws IOException, ConfigurationException {
            super(options, new PacedService(sessions));
        }

        @Override
        protected void startInternal() {}

        @Override
        public void stop() throws Exception {
            close();
        }
    }
}
