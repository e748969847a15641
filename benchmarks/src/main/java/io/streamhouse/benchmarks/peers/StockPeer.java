package io.streamhouse.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.benchmarks.ServerProcess;
import io.streamhouse.e2e.Await;
import io.streamhouse.e2e.Distribution;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.Postgres;
import io.streamhouse.sandbox.Program;
import io.streamhouse.sandbox.TemporaryDirectory;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stock stack of {@code benchmarks/stock}, in a process of its own. docs/benchmarks.md gives each setting's reason. */
final class StockPeer implements Peer {
    private static final Duration START_LIMIT = Duration.ofMinutes(4);
    private static final Duration STILLNESS = Duration.ofSeconds(1);
    private static final String LOGGER = "-Dorg.slf4j.simpleLogger.";
    private static final String FLUSS_TABLE = """
            'bucket.num' = '%d', 'table.datalake.enabled' = 'true', 'table.datalake.freshness' = '5s', \
            'table.datalake.auto-compaction' = 'true'""";
    private static final String CDC_TABLE = """
            'connector' = 'postgres-cdc', 'hostname' = '127.0.0.1', 'port' = '%1$d', 'username' = '%2$s', 'password' = '%3$s', \
            'database-name' = '%4$s', 'schema-name' = 'public', 'table-name' = '%5$s', 'slot.name' = '%5$s', \
            'decoding.plugin.name' = 'pgoutput', 'debezium.publication.name' = '%5$s', \
            'debezium.publication.autocreate.mode' = 'disabled', 'scan.incremental.snapshot.enabled' = 'true', \
            'scan.incremental.snapshot.chunk.size' = '50000', 'scan.snapshot.fetch.size' = '10000', \
            'scan.incremental.snapshot.backfill.skip' = 'true', 'debezium.poll.interval.ms' = '50', \
            'debezium.max.batch.size' = '8192', 'debezium.max.queue.size' = '65536'""";

    private final TemporaryDirectory directory = new TemporaryDirectory("streamhouse-stock-");
    private final int port = Ports.freeRange(5);
    private final Duration limit;
    private final Path log;
    private final Program process;
    private final List<String> job = new ArrayList<>();
    private String threads = "";

    StockPeer(Duration limit, Path log) {
        this.limit = limit;
        this.log = log;
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:MaxRAMPercentage=40",
                "-Xms256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + directory.path(),
                "-Dsun.net.httpserver.nodelay=true",
                LOGGER + "defaultLogLevel=warn",
                LOGGER + "showDateTime=true",
                LOGGER + "log.org.apache.paimon.utils.HadoopUtils=error",
                LOGGER + "log.org.apache.flink.runtime.executiongraph.ExecutionGraph=info"));
        Stream.of(
                        "java.io",
                        "java.lang",
                        "java.net",
                        "java.nio",
                        "java.time",
                        "java.util",
                        "java.util.concurrent",
                        "java.util.concurrent.atomic",
                        "sun.nio.ch")
                .forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        command.addAll(
                List.of("io.streamhouse.stock.StockStack", directory.path().toString(), Integer.toString(port)));
        process = Program.start(command, Map.of("CLASSPATH", classPath()), "KILL");
        try {
            process.awaitReady(() -> process.output().contains("The stock stack is ready"), START_LIMIT);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private static Path project() {
        return Distribution.checkout().resolve("benchmarks/stock");
    }

    /** Fetches its jars and compiles it, unless that was done since it last changed. */
    static void build() {
        Path stamp = project().resolve("target/built");
        try (Stream<Path> sources = Files.walk(project().resolve("src"))) {
            if (Stream.concat(Stream.of(project().resolve("pom.xml")), sources)
                    .anyMatch(file ->
                            file.toFile().lastModified() > stamp.toFile().lastModified())) {
                System.err.println("Fetching and building the stock stack");
                Program.start(
                                List.of(
                                        Distribution.checkout().resolve("mvnw").toString(),
                                        "-B",
                                        "-q",
                                        "-f",
                                        project().resolve("pom.xml").toString(),
                                        "compile"),
                                Map.of(),
                                "TERM")
                        .finish(Duration.ofMinutes(30));
                Files.writeString(stamp, "");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String classPath() {
        Path target = project().resolve("target");
        try {
            return target.resolve("classes") + ":" + Files.readString(target.resolve("classpath")) + ":"
                    + target.resolve("lib/*");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void prepare(Source source) {
        List<String> tables = new ArrayList<>();
        for (Table table : source.tables) {
            String name = table.name();
            source.session.rows("ALTER TABLE " + name + " REPLICA IDENTITY FULL; CREATE PUBLICATION " + name
                    + " FOR TABLE " + name);
            String definition = " (" + table.columnList(StockPeer::flinkType) + ", PRIMARY KEY (" + table.keyList()
                    + ") NOT ENFORCED) WITH (";
            tables.add("CREATE TABLE " + name + definition
                    + FLUSS_TABLE.formatted(Runtime.getRuntime().availableProcessors()) + ")");
            job.add("CREATE TEMPORARY TABLE cdc_" + name + definition
                    + CDC_TABLE.formatted(
                            source.postgres.port(), Postgres.USER, source.postgres.password(), source.database, name)
                    + ")");
            job.add("INSERT INTO " + name + " SELECT * FROM cdc_" + name);
        }
        request("plan", String.join("\n", tables) + "\n" + String.join("\n", job));
    }

    private static String flinkType(String type) {
        return type.startsWith("character") ? "STRING" : type.startsWith("timestamp") ? "TIMESTAMP(6)" : type;
    }

    @Override
    public void copy(Source.Changes rows) {
        run(0, rows);
    }

    /** An update leaves two records in a changelog. */
    private void run(long before, Source.Changes changes) {
        request("run", "");
        Peer.await(limit, () -> (double) (records("hot") - before) / (changes.rows() + changes.updates()));
    }

    /** Each table has a slot of its own, so no mark speaks for all of them. If this returns early, the answers differ. */
    @Override
    public void settle() {
        long before;
        do {
            before = records("hot");
            long hot = before;
            Peer.await(limit, () -> (double) records("lake") / hot);
            Await.pause(STILLNESS);
        } while (records("hot") != before);
    }

    /** Only while the source has not changed. */
    void awaitLake(Source.Changes rows) {
        Peer.await(limit, () -> (double) records("lake") / rows.rows());
    }

    @Override
    public double drain(Supplier<Source.Changes> backlog) {
        request("stop", "");
        request("plan", String.join("\n", job));
        long before = records("hot");
        Source.Changes changes = backlog.get();
        return Peer.seconds(() -> run(before, changes));
    }

    @Override
    public Session connect() {
        return query -> request("query", query).lines().map(StockPeer::values).toList();
    }

    private static List<@Nullable String> values(String line) {
        List<@Nullable String> values = new ArrayList<>();
        for (String value : line.split("\t", -1)) {
            values.add(value.equals("null") ? null : value);
        }
        return values;
    }

    private long records(String where) {
        return Long.parseLong(request(where, ""));
    }

    private String request(String name, String text) {
        try {
            HttpURLConnection connection = (HttpURLConnection)
                    URI.create("http://127.0.0.1:" + port + "/" + name).toURL().openConnection(Proxy.NO_PROXY);
            connection.setReadTimeout((int) (name.equals("query") ? limit : START_LIMIT).toMillis());
            connection.setDoOutput(true);
            connection.getOutputStream().write(text.getBytes(UTF_8));
            if (connection.getResponseCode() != 200) {
                throw new IllegalStateException("The stock stack refused " + name + ": "
                        + new String(connection.getErrorStream().readAllBytes(), UTF_8));
            }
            try (InputStream reply = connection.getInputStream()) {
                return new String(reply.readAllBytes(), UTF_8);
            }
        } catch (SocketTimeoutException e) {
            // So that the log tells slow work from a hang.
            threads = process().jcmd("Thread.print");
            throw new NotFinished(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ServerProcess process() {
        return ServerProcess.using(directory.path());
    }

    @Override
    public void close() {
        try (directory) {
            process.close();
            Files.writeString(log, process.output() + threads);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
