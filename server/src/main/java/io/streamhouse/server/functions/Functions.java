package io.streamhouse.server.functions;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.ContinuousObject.Kind;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import io.streamhouse.server.objects.JobSite;
import io.streamhouse.sql.QueryRewriter;
import io.streamhouse.sql.function.Calls;
import io.streamhouse.sql.function.Macro;
import io.streamhouse.sql.syntax.Dialect;
import io.streamhouse.sql.syntax.FunctionBody;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves the calls of users' functions in a query. Safe to share between threads. */
public final class Functions implements QueryRewriter {
    /**
     * A text that calls no SQL function of a user's any more.
     *
     * @param ids of the functions that it needs
     */
    public record Expansion(String text, Set<Long> ids) {}

    /** A function in a jar, and the name by which an expanded text calls it. */
    public record JarFunction(String name, String className, Path jar) {}

    private final Catalog catalog;
    private final Jars jars;

    /** The directory is for the copies of jars. */
    public Functions(Catalog catalog, Path directory) {
        this(catalog, directory, null);
    }

    /** If the site is shared, the jars are kept there, and the directory has those that this server has needed. */
    public Functions(Catalog catalog, Path directory, @Nullable JobSite site) {
        this.catalog = catalog;
        this.jars = new Jars(directory, site != null && site.isShared() ? site : null);
        catalog.systemTables().registerScoped("functions", rights -> table(rights.principal()));
    }

    @Override
    public String rewrite(Session session, String query) {
        return expand(session, query).text();
    }

    /** In DuckDB's dialect. */
    public Expansion expand(Session session, String text) {
        return expand(session, text, Dialect.DUCKDB);
    }

    public Expansion expand(Session session, String text, Dialect dialect) {
        if (stored().findAny().isEmpty()) {
            return new Expansion(text, Set.of());
        }
        Set<Long> ids = new HashSet<>();
        String expanded = Calls.replace(
                text,
                dialect,
                name -> find(session, name)
                        .map(found -> callee(found, dialect, ids))
                        .orElse(null));
        return new Expansion(expanded, ids);
    }

    /** A name without a schema is looked up in the session's, then among the workspace's, then among the system's. */
    private Optional<ContinuousObject> find(Session session, TableReference name) {
        String workspace = session.principal().workspace();
        return best(stored().filter(each -> isSeenIn(workspace, each)), session.schema(), name);
    }

    private static Optional<ContinuousObject> best(
            Stream<ContinuousObject> functions, @Nullable String current, TableReference name) {
        String schema = name.schema() == null ? current : name.schema();
        return functions
                .filter(each -> each.name().equalsIgnoreCase(name.table()))
                .filter(each -> each.schema() == null
                        ? name.schema() == null
                        : each.schema().equalsIgnoreCase(schema))
                .min(Comparator.comparing((ContinuousObject each) -> each.schema() == null)
                        .thenComparing(Functions::isSystem));
    }

    /** A body calls those that it did when it was created, whatever has been added since. */
    private Calls.Callee callee(ContinuousObject function, Dialect dialect, Set<Long> ids) {
        ids.add(function.id());
        StoredFunction definition = StoredFunction.of(function);
        if (definition.body() instanceof FunctionBody.Sql sql) {
            String expression = Calls.replace(
                    sql.expression(),
                    dialect,
                    name -> best(stored().filter(each -> function.needs(each.id())), definition.calls(), name)
                            .map(found -> callee(found, dialect, ids))
                            .orElse(null));
            return macro(
                    function.fullName(), new FunctionBody.Sql(sql.parameters(), sql.returns(), expression), dialect);
        }
        if (dialect != Dialect.FLINK) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "The function " + function.fullName() + " is in a jar, so only Flink can run it",
                    "Call it in a derived stream or a streaming table.");
        }
        return arguments -> dialect.name(flinkName(function)) + "(" + String.join(", ", arguments) + ")";
    }

    static Macro macro(String name, FunctionBody.Sql body, Dialect dialect) {
        return new Macro(
                name,
                body,
                dialect,
                dialect == Dialect.DUCKDB
                        ? DataType::sql
                        : type -> FlinkTypes.toFlink(type).getLogicalType().asSummaryString());
    }

    /** Those among the ids, which Flink must be given. */
    public List<JarFunction> inJars(Set<Long> ids) {
        return stored().filter(each -> ids.contains(each.id()))
                .flatMap(each -> Stream.ofNullable(StoredFunction.of(each).jar())
                        .map(jar -> new JarFunction(flinkName(each), jar.className(), jars.fetch(jar.path()))))
                .toList();
    }

    private static String flinkName(ContinuousObject function) {
        return function.name() + "_" + function.id();
    }

    Jars jars() {
        return jars;
    }

    Stream<ContinuousObject> stored() {
        return catalog.store().image().objects().values().stream().filter(each -> each.kind() == Kind.FUNCTION);
    }

    private static boolean isSystem(ContinuousObject function) {
        return function.workspace().equals(ContinuousObject.EVERY_WORKSPACE);
    }

    private static boolean isSeenIn(String workspace, ContinuousObject function) {
        return isSystem(function) || function.workspace().equals(workspace);
    }

    private SystemTable table(Principal principal) {
        Rows rows = new Rows("schema_name, name, scope, language, parameters, return_type, body, owner");
        stored().filter(each -> isSeenIn(principal.workspace(), each))
                .sorted(Comparator.comparing(ContinuousObject::fullName))
                .forEach(each -> {
                    String scope = isSystem(each) ? "system" : "workspace";
                    FunctionBody body = StoredFunction.of(each).body();
                    if (body instanceof FunctionBody.Sql sql) {
                        String parameters = sql.parameters().stream()
                                .map(parameter -> parameter.name() + " "
                                        + parameter.type().sql())
                                .collect(Collectors.joining(", "));
                        rows.add(
                                each.schema(),
                                each.name(),
                                scope,
                                "sql",
                                parameters,
                                sql.returns().sql(),
                                sql.expression(),
                                each.owner());
                    } else {
                        rows.add(
                                each.schema(),
                                each.name(),
                                scope,
                                "java",
                                null,
                                null,
                                ((FunctionBody.Jar) body).className(),
                                each.owner());
                    }
                });
        return rows.build();
    }
}
