package io.streamhouse.server.reflexes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.connectors.cdc.Connectors;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.flink.Service;
import io.streamhouse.server.access.Office;
import io.streamhouse.server.control.Commands;
import io.streamhouse.server.feed.FeedRoute;
import io.streamhouse.server.followers.Followers;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.objects.ContinuousObjects;
import io.streamhouse.server.objects.JobFolder;
import io.streamhouse.server.objects.ObjectJobs;
import io.streamhouse.server.sinks.SinkCommands;
import io.streamhouse.server.tables.KeptTables;
import io.streamhouse.server.tables.NativeCommands;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Sources, sinks and reflexes of one who is no administrator. Both ports are this test's own, and nothing may reach either. */
@Timeout(60)
class UsersEgressTest {
    private Path folder;
    private Office office;
    private Catalog catalog;
    private HttpServer http;
    private ServerSocketChannel listedPort;
    private ServerSocketChannel otherPort;
    private String listed;
    private String other;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        folder = directory;
        listedPort = listen();
        otherPort = listen();
        listed = "127.0.0.1:" + listedPort.socket().getLocalPort();
        other = "127.0.0.1:" + otherPort.socket().getLocalPort();
        office = new Office(directory);
        catalog = office.catalog;
        http = new HttpServer(0, () -> true, token -> Optional.of(object(token).principal()));
        FeedRoute.add(http, office.feeds);
        KeptTables kept = new KeptTables(office.tables);
        ContinuousObjects objects = new ContinuousObjects(catalog, kept, new ObjectJobs(null, null, null, () -> false));
        Followers followers = new Followers(catalog, office.feeds, objects, http);
        http.start();
        Egress egress = Egress.guarded(listed);
        office.others = new ReflexCommands(
                catalog,
                followers,
                new Functions(catalog, directory.resolve("functions")),
                kept,
                Webhooks.parse(listed),
                directory,
                new NativeCommands(
                        catalog,
                        office.tables,
                        new SinkCommands(
                                followers, egress, new Commands(catalog, null, null, egress, location -> {}))));
        office.admin("CREATE TABLE t (id INT PRIMARY KEY, email TEXT, n INT)");
    }

    private static ServerSocketChannel listen() throws IOException {
        ServerSocketChannel port = ServerSocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0));
        port.configureBlocking(false);
        return port;
    }

    @AfterEach
    void nothingWasContacted() throws IOException, SQLException {
        try (ServerSocketChannel one = listedPort;
                ServerSocketChannel two = otherPort) {
            http.close();
            office.close();
            assertThat(one.accept()).isNull();
            assertThat(two.accept()).isNull();
        }
    }

    private ContinuousObject object(String name) {
        return catalog.store().image().objects().values().stream()
                .filter(each -> each.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    private String failure(String statement) {
        return office.failure(office.ann, statement);
    }

    private static String source(String address) {
        return "CREATE SOURCE s FROM POSTGRES 'postgres://u:p@" + address + "/d'";
    }

    private static String sink(String address) {
        return "CREATE SINK k FROM t INTO KAFKA 'kafka://" + address + "/t'";
    }

    private static String hook(String address) {
        return "CREATE REFLEX r ON t WHEN n > 0 THEN WEBHOOK 'http://" + address + "/'";
    }

    @Test
    void privilegesComeFirstAndThenTheListAndRefusalsAreAudited() {
        for (String statement : List.of(source(listed), sink(listed), hook(listed))) {
            assertThat(failure(statement)).contains("does not have CREATE on workspace");
        }
        office.admin("GRANT CREATE ON WORKSPACE default TO ann; GRANT INSERT ON t TO ann");
        for (String statement : List.of(sink(listed), hook(listed))) {
            assertThat(failure(statement)).contains("does not have SELECT on app.t");
        }
        office.admin("GRANT SELECT ON t TO ann");
        for (String statement : List.of(source(other), sink(listed + "," + other), hook(other))) {
            assertThat(failure(statement)).startsWith("EGRESS_REFUSED: " + other + " is not on the allow-list");
        }
        assertThat(
                        office.admin(
                                "SELECT object FROM sys.audit WHERE principal = 'ann' AND action = 'reach' AND NOT allowed ORDER BY 1"))
                .isEqualTo("k; r; s");
        for (String statement : List.of(source("${env:X}"), sink("${env:X}"), hook("${env:X}"))) {
            assertThat(failure(statement)).contains("Only an administrator's URL");
        }
        assertThat(failure(source(listed) + " WITH (cold_location = '" + folder + "')"))
                .contains("Only an administrator may set cold_location");
    }

    @Test
    void checkingASourceIsGuardedAndAuditedAsCreatingItIs() {
        UnaryOperator<String> check = address -> failure(source(address).replace("CREATE", "CHECK"));
        assertThat(check.apply(listed)).contains("does not have CREATE on workspace");
        office.admin("GRANT CREATE ON WORKSPACE default TO ann");
        assertThat(check.apply(other)).startsWith("EGRESS_REFUSED");
        assertThat(office.admin("SELECT object FROM sys.audit WHERE action = 'reach'"))
                .isEqualTo("s");
        assertThat(check.apply("${env:X}")).contains("Only an administrator's URL");
    }

    @Test
    void aManagerOfASourceReplacesItsUrlOnlyUnderTheGuard() {
        SourceSpec spec =
                new SourceSpec("s", SourceKind.POSTGRES, "postgres://u:p@" + other + "/d", List.of(), "slot", Map.of());
        catalog.sources().create(new Principal("admin", "default"), spec, "", Map.of(), Set.of("s"));
        String alter = "ALTER SOURCE s SET (url = 'postgres://u:%s@%s/d')";
        assertThat(failure(alter.formatted("p", listed))).startsWith("SOURCE_NOT_FOUND");
        office.admin("GRANT CREATE ON WORKSPACE default TO ann");
        assertThat(failure(source(listed).replace("SOURCE", "SOURCE IF NOT EXISTS")))
                .contains("does not have MANAGE");
        assertThat(failure(alter.formatted("p", listed))).contains("does not have MANAGE");
        office.admin("GRANT MANAGE ON SOURCE s TO ann");
        assertThat(failure(alter.formatted("p", other))).startsWith("EGRESS_REFUSED");
        assertThat(failure(alter.formatted("${env:X}", listed))).startsWith("EGRESS_REFUSED");
        assertThat(failure("ALTER SOURCE s SET (cold_location = '" + folder + "')"))
                .contains("Only an administrator");
        assertThat(catalog.sources().get(office.ann, "s").spec()).isEqualTo(spec);

        SourceSpec stored = Json.read(Json.write(spec.withUrl(spec.url(), "ann")), SourceSpec.class);
        assertThatThrownBy(() -> Connectors.of(SourceKind.POSTGRES, Egress.guarded(listed))
                        .probe(stored, Clock.systemUTC()))
                .hasMessageContaining("not on the allow-list");
    }

    @Test
    void aReflexNeedsToWriteItsTargetWhoseColumnsInheritOneByOne() {
        office.admin("""
                CREATE TABLE alerts (id INT PRIMARY KEY, email TEXT, reflex TEXT, note TEXT); ALTER TABLE t CLASSIFY email AS pii;
                GRANT CREATE ON WORKSPACE default TO ann; GRANT SELECT ON SCHEMA app TO ann""");
        String create = "CREATE REFLEX r ON t WHEN n > 0 THEN INSERT INTO alerts";
        for (String privilege : List.of("INSERT", "UPDATE", "DELETE")) {
            assertThat(failure(create)).contains("does not have " + privilege + " on app.alerts");
            office.admin("GRANT " + privilege + " ON alerts TO ann");
        }
        assertThat(failure(create)).startsWith("no failure");
        assertThat(
                        office.admin(
                                "SELECT from_column, to_column FROM sys.lineage WHERE to_name = 'app.alerts' AND to_column IS NOT NULL ORDER BY 1"))
                .isEqualTo("email, email; id, id");
        assertThat(office.admin("SELECT column_name FROM sys.classifications WHERE inherited"))
                .isEqualTo("email");
    }

    @Test
    void aReflexSendsNoWaitingFiringOnceItsOwnerMaySeeLess() throws IOException {
        office.admin("GRANT CREATE ON WORKSPACE default TO ann; GRANT SELECT ON t TO ann");
        assertThat(failure(hook(listed))).startsWith("no failure");
        Reflex reflex = object("r").read(Reflex.class, Reflex.FORMAT);
        Path job = Files.createDirectory(folder.resolve("job"));
        try (ReflexStore store = new ReflexStore(job.resolve("reflex.db"), reflex.types())) {
            store.reach(reflex.start());
            store.fire(1, store.encode(new Object[reflex.types().size()]));
            store.commit();
        }
        CatalogEndpoint endpoint = new CatalogEndpoint(URI.create("http://127.0.0.1:" + http.port()), "r");
        Service service =
                new ReflexJob("r", Json.write(reflex), endpoint, JobFolder.local(job), Webhooks.parse(listed));

        office.admin("REVOKE SELECT ON t FROM ann");
        assertThatThrownBy(() -> service.run(new Alone())).hasMessage("ann does not have SELECT on app.t");
        office.admin("GRANT SELECT ON t TO ann; CREATE ROW FILTER f ON t FOR analyst USING (id = 1)");
        assertThatThrownBy(() -> service.run(new Alone())).hasMessageContaining("row filters or masks have changed");
    }

    static final class Alone implements Service.Context {
        @Override
        public int subtask() {
            return 0;
        }

        @Override
        public int parallelism() {
            return 1;
        }

        @Override
        public void onCancel(Runnable action) {}
    }
}
