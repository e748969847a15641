package io.streamhouse.e2e;

import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.Program;
import io.streamhouse.sandbox.Sandbox;
import io.streamhouse.sandbox.TemporaryDirectory;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real Trino server in a process of its own, with our plug-in's folder and Trino's Iceberg connector, and its JDBC driver. A
 * statement fails with {@link Failed}.
 */
public final class Trino implements AutoCloseable {
    private static final Duration LIMIT = Duration.ofMinutes(20);

    private final TemporaryDirectory directory = new TemporaryDirectory("streamhouse-trino-");
    private final int port = Ports.freeRange(1);
    private final Program process;
    private final Driver driver;

    /** Trino's refusal of a statement. */
    public static final class Failed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Failed(SQLException cause) {
            super(cause.getMessage(), cause);
        }
    }

    /** The main class of Trino's process. This module is not compiled against Trino, which needs Java 25. */
    public static final class Launcher {
        private Launcher() {}

        public static void main(String[] arguments) throws ReflectiveOperationException {
            Class<?> server = Class.forName("io.trino.server.Server");
            server.getMethod("start", String.class)
                    .invoke(
                            server.getConstructor().newInstance(),
                            server.getPackage().getImplementationVersion());
        }
    }

    private Trino(List<String> jvmOptions) throws IOException, ReflectiveOperationException, URISyntaxException {
        List<String> jars =
                Files.readAllLines(Distribution.checkout().resolve("e2e-tests/trino-server/target/classpath"));
        driver = driver(jars);
        Path configuration = Files.writeString(
                directory.path().resolve("config.properties"), """
                node.environment=test
                node.bind-ip=%1$s
                node.internal-address=%1$s
                http-server.http.port=%2$d
                http-server.log.enabled=false
                discovery.uri=http://%1$s:%2$d
                catalog.management=dynamic
                catalog.store=memory
                plugin.dir=%3$s
                """.formatted(Sandbox.HOST, port, plugins(jars)));
        Path launcher = Path.of(Launcher.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        List<String> command = new ArrayList<>(List.of(
                jdk() + "/bin/java",
                "-Xmx3g",
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-Duser.timezone=UTC",
                "-Dairlift.quiet=true",
                "-Dconfig=" + configuration));
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-cp",
                String.join(File.pathSeparator, jars) + File.pathSeparator + launcher,
                Launcher.class.getName()));
        process = Program.start(command, Map.of("AWS_EC2_METADATA_DISABLED", "true"), "KILL");
    }

    /** Returns at once. The first statement waits until the server is ready. */
    public static Trino start(String... jvmOptions) {
        try {
            return new Trino(List.of(jvmOptions));
        } catch (IOException | ReflectiveOperationException | URISyntaxException e) {
            throw new IllegalStateException(
                    "Trino is not built. Give Maven -Dtrino.jdk=\"$(connectors/trino/jdk)\".", e);
        }
    }

    /** Builds the plug-in and fetches the server, for a run that Maven has not prepared. */
    public static void build() {
        Path checkout = Distribution.checkout();
        List<String> command = List.of(
                "sh",
                "-c",
                "cd \"$0\" && exec ./mvnw \"$@\"",
                checkout.toString(),
                "-B",
                "-q",
                "-Dmaven.test.skip",
                "-Dtrino.jdk=" + jdk(),
                "-pl",
                "e2e-tests/trino-server",
                "-am",
                "package");
        Program.start(command, Map.of(), "TERM").finish(LIMIT);
    }

    private static String jdk() {
        List<String> lines = Program.start(
                        List.of(Distribution.checkout()
                                .resolve("connectors/trino/jdk")
                                .toString()),
                        Map.of(),
                        "TERM")
                .finish(LIMIT)
                .lines()
                .toList();
        return lines.get(lines.size() - 1);
    }

    private static Driver driver(List<String> jars) throws IOException, ReflectiveOperationException {
        Path jar = jars.stream()
                .map(Path::of)
                .filter(each -> each.getFileName().toString().startsWith("trino-jdbc-"))
                .findAny()
                .orElseThrow();
        ClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
        return (Driver)
                loader.loadClass("io.trino.jdbc.TrinoDriver").getConstructor().newInstance();
    }

    private Path plugins(List<String> jars) throws IOException {
        Path plugins = directory.path().resolve("plugin");
        Path iceberg = plugins.resolve("iceberg");
        Files.writeString(
                Files.createDirectories(iceberg.resolve("services/META-INF/services"))
                        .resolve("io.trino.spi.Plugin"),
                "io.trino.plugin.iceberg.IcebergPlugin");
        // Trino wants Hadoop in a folder of its own.
        Path hdfs = Files.createDirectory(iceberg.resolve("hdfs"));
        for (int index = 0; index < jars.size(); index++) {
            Path jar = Path.of(jars.get(index));
            String ordered = (1000 + index) + "-" + jar.getFileName();
            Files.createSymbolicLink(hdfs.resolve(ordered), jar);
            if (!ordered.contains("trino-hdfs") && !ordered.contains("hadoop-apache")) {
                Files.createSymbolicLink(iceberg.resolve(ordered), jar);
            }
        }
        Files.createSymbolicLink(
                plugins.resolve("streamhouse"), Distribution.checkout().resolve("connectors/trino/target/streamhouse"));
        return plugins;
    }

    /** Adds a catalog of our connector. Each further property is written {@code name=value}. */
    public void attach(String catalog, Streamhouse house, String... properties) {
        attach(catalog, house.url(), house.token(), properties);
    }

    public void attach(String catalog, URI url, String token, String... properties) {
        createCatalog(
                catalog, "streamhouse", List.of("streamhouse.url=" + url, "streamhouse.token=" + token), properties);
    }

    /** Adds a catalog of Trino's Iceberg connector, on a warehouse of the REST catalog. */
    public void attachIceberg(String catalog, Streamhouse house, String warehouse, String... properties) {
        createCatalog(
                catalog,
                "iceberg",
                List.of(
                        "iceberg.catalog.type=rest",
                        "iceberg.rest-catalog.uri=" + house.url() + "/iceberg",
                        "iceberg.rest-catalog.warehouse=" + warehouse,
                        "iceberg.rest-catalog.security=OAUTH2",
                        "iceberg.rest-catalog.oauth2.token=" + house.token(),
                        "fs.hadoop.enabled=true"),
                properties);
    }

    private void createCatalog(String catalog, String connector, List<String> defaults, String... more) {
        Map<String, String> properties = new LinkedHashMap<>();
        Stream.concat(defaults.stream(), Stream.of(more))
                .map(each -> each.split("=", 2))
                .forEach(pair -> properties.put(pair[0], pair[1]));
        query("CREATE CATALOG " + catalog + " USING " + connector + " WITH "
                + properties.entrySet().stream()
                        .map(each ->
                                '"' + each.getKey() + "\" = '" + each.getValue().replace("'", "''") + "'")
                        .collect(Collectors.joining(", ", "(", ")")));
    }

    /** A session in UTC. The path is empty, {@code catalog} or {@code catalog/schema}. */
    public Connection connect(String path) throws SQLException {
        process.awaitReady(() -> process.output().contains("SERVER STARTED"), LIMIT);
        Properties properties = new Properties();
        properties.setProperty("user", "test");
        properties.setProperty("timezone", "UTC");
        return driver.connect("jdbc:trino://" + Sandbox.HOST + ":" + port + "/" + path, properties);
    }

    public List<List<@Nullable String>> query(String statement) {
        return query("", statement);
    }

    /** The rows, as {@link JdbcRows} gives them. */
    public List<List<@Nullable String>> query(String path, String statement) {
        try (Connection connection = connect(path)) {
            return JdbcRows.of(connection, statement);
        } catch (SQLException e) {
            throw new Failed(e);
        }
    }

    /** Kills the process. What it printed is kept in {@code e2e-tests/target/logs}. */
    @Override
    public void close() {
        try (directory) {
            process.close();
            Path kept = Files.createDirectories(Distribution.checkout().resolve("e2e-tests/target/logs"));
            Files.writeString(kept.resolve("trino.log"), process.output());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
