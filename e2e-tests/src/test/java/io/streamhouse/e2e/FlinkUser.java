package io.streamhouse.e2e;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.Row;

/** A user's program for {@link FlinkJarIT}. Its job changes the tables that it reads, and then fails once. */
public final class FlinkUser {
    private static final AtomicBoolean FAILED = new AtomicBoolean();
    private static HttpRequest change;

    private FlinkUser() {}

    public static final class Meddle extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        public Integer eval(Integer value) throws IOException, InterruptedException {
            if (!FAILED.getAndSet(true)) {
                HttpClient.newHttpClient().send(change, HttpResponse.BodyHandlers.discarding());
                throw new IOException("the planned failure");
            }
            return value;
        }
    }

    public static void main(String[] arguments) throws Exception {
        change = HttpRequest.newBuilder(URI.create(arguments[0] + "/v1/sql"))
                .header(
                        "Authorization",
                        "Bearer " + Files.readString(Path.of(arguments[1])).strip())
                .POST(HttpRequest.BodyPublishers.ofString(
                        "{\"query\": \"UPDATE jar.a SET n = 0; UPDATE jar.b SET n = 0; SYNC jar TO WARM\"}"))
                .build();
        // With one slot, the other tables are read only after the change, or this one again.
        TableEnvironment flink = TableEnvironment.create(Configuration.fromMap(Map.of(
                "execution.runtime-mode", "batch",
                "parallelism.default", "1",
                "taskmanager.numberOfTaskSlots", "1",
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.delay", "10ms",
                "rest.bind-address", "127.0.0.1",
                "jobmanager.bind-host", "127.0.0.1",
                "taskmanager.bind-host", "127.0.0.1",
                "taskmanager.host", "127.0.0.1")));
        flink.createTemporarySystemFunction("meddle", Meddle.class);
        flink.executeSql(
                "CREATE CATALOG house WITH ('type' = 'streamhouse', 'url' = '%s', 'token-file' = '%s', 'default-database' = 'jar')"
                        .formatted(arguments[0], arguments[1]));
        flink.useCatalog("house");
        flink.executeSql("SHOW CREATE CATALOG house").print();
        Row sums = flink.executeSql("""
                        SELECT (SELECT sum(meddle(n)) FROM a), (SELECT sum(meddle(n)) FROM b),
                          (SELECT sum(meddle(n)) FROM b /*+ OPTIONS('scan.through-server' = 'true') */)""").collect().next();
        System.out.println("failed over: " + FAILED.get() + ", sums: " + sums);
        System.exit(0);
    }
}
