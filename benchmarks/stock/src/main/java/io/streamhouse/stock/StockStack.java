package io.streamhouse.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.ExceptionUtils;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.exception.LakeTableSnapshotNotExistException;
import org.apache.fluss.metadata.TablePath;

/** Runs the stock servers, and takes the benchmark's requests one at a time. Arguments: a directory, and a first port. */
public final class StockStack {
    private static final String DATABASE = "fluss";

    private final StockServers servers;
    private final Admin admin;
    private final TableEnvironment batch;
    private final Map<TablePath, List<Integer>> buckets = new HashMap<>();
    private final Map<String, String> ingestOptions = new HashMap<>();
    private StreamExecutionEnvironment planned;
    private JobClient ingest;

    private StockStack(StockServers servers) {
        this.servers = servers;
        admin = ConnectionFactory.createConnection(
                        StockServers.flussOptions(Map.of("bootstrap.servers", servers.bootstrap())))
                .getAdmin();
        batch = StreamTableEnvironment.create(
                new StreamExecutionEnvironment(servers.flink(Map.of(
                        "execution.runtime-mode", "batch",
                        "jobmanager.scheduler", "Default",
                        "execution.batch-shuffle-mode", "ALL_EXCHANGES_PIPELINED"))),
                EnvironmentSettings.inBatchMode());
        useFluss(batch);
        ingestOptions.put("execution.checkpointing.interval", "3s");
        ingestOptions.put("execution.checkpointing.dir", "file://" + servers.path("checkpoints"));
        ingestOptions.put("table.exec.sink.upsert-materialize", "NONE");
    }

    public static void main(String[] arguments) {
        try {
            int port = Integer.parseInt(arguments[1]);
            StockServers servers = new StockServers(Path.of(arguments[0]), port + 1);
            servers.start();
            HttpServer requests = HttpServer.create(new InetSocketAddress(StockServers.HOST, port), 0);
            requests.createContext("/", new StockStack(servers)::answer);
            requests.start();
            System.out.println("The stock stack is ready");
        } catch (Throwable failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private void useFluss(TableEnvironment tables) {
        tables.executeSql(
                "CREATE CATALOG fluss WITH ('type' = 'fluss', 'bootstrap.servers' = '" + servers.bootstrap() + "')");
        tables.useCatalog("fluss");
    }

    private void answer(HttpExchange exchange) throws IOException {
        String reply;
        int status = 200;
        try {
            String text = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            reply = switch (exchange.getRequestURI().getPath()) {
                case "/query" -> query(text);
                case "/plan" -> plan(text.lines().toList());
                case "/run" -> run();
                case "/stop" -> stop();
                case "/hot" -> Long.toString(records(false));
                case "/lake" -> Long.toString(records(true));
                default -> throw new IllegalArgumentException("No such request");
            };
        } catch (Exception | LinkageError failure) {
            status = 500;
            reply = ExceptionUtils.stringifyException(failure);
        }
        byte[] bytes = reply.getBytes(UTF_8);
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        exchange.getResponseBody().write(bytes);
        exchange.close();
    }

    /** A line for each row, with tabs between the values. */
    private String query(String query) throws Exception {
        List<String> lines = new ArrayList<>();
        try (CloseableIterator<Row> rows = batch.executeSql(query).collect()) {
            rows.forEachRemaining(row -> lines.add(IntStream.range(0, row.getArity())
                    .mapToObj(column -> String.valueOf(row.getField(column)))
                    .collect(Collectors.joining("\t"))));
        }
        return String.join("\n", lines);
    }

    /** Runs the definitions, and plans the inserts as one job, so that planning is no part of a measured time. */
    private String plan(List<String> statements) {
        planned = new StreamExecutionEnvironment(servers.flink(ingestOptions));
        StreamTableEnvironment tables = StreamTableEnvironment.create(planned);
        useFluss(tables);
        StreamStatementSet inserts = tables.createStatementSet();
        for (String statement : statements) {
            if (statement.startsWith("INSERT")) {
                inserts.addInsertSql(statement);
            } else {
                tables.executeSql(statement);
            }
        }
        inserts.attachAsDataStream();
        return "";
    }

    private String run() throws Exception {
        ingest = planned.executeAsync("ingest");
        return "";
    }

    /** The next plan goes on from here. */
    private String stop() throws Exception {
        ingestOptions.put(
                "execution.state-recovery.path",
                ingest.stopWithSavepoint(false, "file://" + servers.path("savepoints"), SavepointFormatType.CANONICAL)
                        .get());
        return "";
    }

    /** How many records of all changelogs are in Fluss, or in the lake. Asking costs far less than a query. */
    private long records(boolean inLake) throws Exception {
        if (buckets.isEmpty()) {
            for (String name : admin.listTables(DATABASE).get()) {
                TablePath table = TablePath.of(DATABASE, name);
                int count = admin.getTableInfo(table).get().getNumBuckets();
                buckets.put(table, IntStream.range(0, count).boxed().toList());
            }
        }
        long total = 0;
        for (TablePath table : buckets.keySet()) {
            for (long offset : (inLake ? lakeOffsets(table) : hotOffsets(table)).values()) {
                total += offset;
            }
        }
        return total;
    }

    private Map<?, Long> hotOffsets(TablePath table) throws Exception {
        return admin.listOffsets(table, buckets.get(table), new OffsetSpec.LatestSpec())
                .all()
                .get();
    }

    private Map<?, Long> lakeOffsets(TablePath table) throws Exception {
        try {
            return admin.getLatestLakeSnapshot(table).get().getTableBucketsOffset();
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof LakeTableSnapshotNotExistException) {
                return Map.of();
            }
            throw failure;
        }
    }
}
