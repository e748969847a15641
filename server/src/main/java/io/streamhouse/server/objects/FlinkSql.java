package io.streamhouse.server.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.connectors.flink.catalog.StreamhouseCatalog;
import io.streamhouse.connectors.flink.stream.Face;
import io.streamhouse.connectors.flink.table.TableOptions;
import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.CompiledPlan;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.resource.ResourceType;
import org.apache.flink.table.resource.ResourceUri;
import org.jspecify.annotations.Nullable;

/** One use of Flink's planner, over the tables that one principal sees. For one thread. */
public final class FlinkSql {
    public static final String CATALOG = "streamhouse";

    private static final Pattern CHANGELOG_MODE = Pattern.compile("changelogMode=\\[([A-Z,]*)]");

    /** Stands in a stored plan for the name of the job's connection, which ends with the process. */
    private static final String CONNECTION = "@streamhouse-connection@";

    private final CatalogEndpoint endpoint;
    private final @Nullable JobFolder folder;
    private final StreamExecutionEnvironment environment;
    private final StreamTableEnvironment tables;
    private final Set<ObjectPath> named = new HashSet<>();
    private final List<Path> jars = new ArrayList<>();
    private final String current;
    private Catalog catalog;
    private boolean restoring;

    @SuppressWarnings("deprecation") // Its successor takes only options, which would have to hold the token.
    FlinkSql(CatalogEndpoint endpoint, @Nullable String schema, Configuration options, @Nullable JobFolder folder) {
        this.endpoint = endpoint;
        this.folder = folder;
        environment = new StreamExecutionEnvironment(options);
        tables = StreamTableEnvironment.create(environment);
        tables.getConfig()
                .set("table.column-expansion-strategy", TableOptions.HIDING_VIRTUAL_COLUMNS)
                // A stored plan keeps the columns that it was made with, so a table may gain others.
                .set("table.plan.restore.catalog-objects", "ALL_ENFORCED")
                .setLocalTimeZone(ZoneId.of("UTC"));
        current = Objects.requireNonNullElse(schema, ReadCatalog.SYSTEM_SCHEMA);
        catalog = new StreamhouseCatalog(CATALOG, endpoint, current, Map.of());
        tables.registerCatalog(CATALOG, noting());
        tables.useCatalog(CATALOG);
    }

    /** Every table that is named from now on gets these of the connector's options. */
    public void readWith(Map<String, String> tableOptions) {
        catalog = new StreamhouseCatalog(CATALOG, endpoint, current, tableOptions);
    }

    private Catalog noting() {
        return (Catalog) Proxy.newProxyInstance(
                Catalog.class.getClassLoader(), new Class<?>[] {Catalog.class}, (proxy, method, arguments) -> {
                    if (restoring && method.getName().equals("getTable")) {
                        // Flink would refuse a plan whose table has gained a column since.
                        throw new TableNotExistException(CATALOG, (ObjectPath) arguments[0]);
                    }
                    try {
                        Object answer = method.invoke(catalog, arguments);
                        if (method.getName().equals("getTable")) {
                            named.add((ObjectPath) arguments[0]);
                        }
                        return answer;
                    } catch (InvocationTargetException e) {
                        throw requireNonNull(e.getCause());
                    }
                });
    }

    public StreamExecutionEnvironment environment() {
        return environment;
    }

    /** For temporary functions and views. Users' text goes only to {@code sqlQuery}, which takes nothing but one query. */
    public StreamTableEnvironment tables() {
        return tables;
    }

    /** Lets queries call a class in a jar, which the job then has on its class path. */
    public void addFunction(String name, String className, Path jar) {
        tables.createTemporarySystemFunction(
                name, className, List.of(new ResourceUri(ResourceType.JAR, jar.toString())));
        jars.add(jar);
    }

    /** Plans the query to the end, and gives the kinds of its changes: I, UB, UA and D. */
    public Set<String> changelogMode(Table query) {
        Matcher top = CHANGELOG_MODE.matcher(query.explain(ExplainDetail.CHANGELOG_MODE));
        if (!top.find()) {
            throw new IllegalStateException("Flink's plan has no changelog mode");
        }
        return Set.of(top.group(1).split(",", -1));
    }

    /** The ids of the tables that have been named so far, of which there must be one. */
    public Set<Long> reads() {
        if (named.isEmpty()
                || named.stream()
                        .anyMatch(path -> path.getDatabaseName().equalsIgnoreCase(ReadCatalog.SYSTEM_SCHEMA))) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "A continuous query must read a table or a stream, and no system table",
                    "For rows that are computed once, use CREATE TABLE ... AS SELECT.");
        }
        Set<Long> ids = new HashSet<>();
        named.forEach(path -> ids.add(Face.of(
                        new EngineClient(endpoint).catalog(),
                        Reading.latest(path.getDatabaseName(), path.getObjectName()),
                        true)
                .table()
                .id()));
        return ids;
    }

    /** The job of what has been added to the {@link #environment}. Its state is found again by the graph's shape. */
    public JobGraph graph() {
        return withJars(environment.getStreamGraph());
    }

    /** Flink compiles the operators' generated code here, which may call the jars. */
    private JobGraph withJars(StreamGraph operators) {
        List<URL> urls = new ArrayList<>();
        try {
            for (Path jar : jars) {
                urls.add(jar.toUri().toURL());
            }
            try (URLClassLoader loader =
                    new URLClassLoader(urls.toArray(URL[]::new), FlinkSql.class.getClassLoader())) {
                JobGraph graph = operators.getJobGraph(urls.isEmpty() ? loader.getParent() : loader, null);
                graph.setClasspaths(urls);
                return graph;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The job of a plan that is compiled for its first start and then kept, so that its state fits in any later build. */
    public JobGraph graph(Supplier<CompiledPlan> compile) {
        String file = requireNonNull(folder, "only a job has a plan").file("plan.json");
        String connection = requireNonNull(TableOptions.identifying(endpoint, new Reading("", "", null, null))
                .get("connection"));
        try (FileStore files = folder.open()) {
            if (files.find(file).isEmpty()) {
                // Of two leaders that plan it, both go on with the one plan that is stored.
                files.createIfAbsent(
                        file,
                        compile.get()
                                .asJsonString()
                                .replace(connection, CONNECTION)
                                .getBytes(UTF_8));
            }
            try (InputStream plan = Channels.newInputStream(files.open(file))) {
                return translate(new String(plan.readAllBytes(), UTF_8).replace(CONNECTION, connection));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The job of a compiled plan's JSON. No table can be named afterwards. */
    public JobGraph translate(String plan) {
        Planner planner = ((TableEnvironmentImpl) tables).getPlanner();
        restoring = true;
        try {
            return withJars(environment.generateStreamGraph(
                    planner.translatePlan(planner.loadPlan(PlanReference.fromJsonString(plan)))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
