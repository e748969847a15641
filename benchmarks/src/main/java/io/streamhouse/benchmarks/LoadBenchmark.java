package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Distribution;
import io.streamhouse.e2e.Streamhouse;
import io.streamhouse.sandbox.TemporaryDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A CSV file into a table, out of it as Parquet and as CSV, and the Parquet file in again, each as a whole command. */
final class LoadBenchmark {
    private LoadBenchmark() {}

    static void run(Sizes sizes, Report report) {
        try (TemporaryDirectory directory = new TemporaryDirectory("load");
                Streamhouse streamhouse = Streamhouse.start()) {
            String csv =
                    write(directory.path().resolve("orders.csv"), sizes.rows).toString();
            String parquet = directory.path().resolve("orders.parquet").toString();
            Map<String, List<String>> commands = new LinkedHashMap<>();
            commands.put("load CSV", List.of("load", csv, "--table", "app.orders", "--key", "id"));
            commands.put("export Parquet", List.of("export", parquet, "-e", "FROM app.orders"));
            commands.put("export CSV", List.of("export", csv, "-e", "FROM app.orders"));
            commands.put("load Parquet", List.of("load", parquet, "--table", "app.again", "--key", "id"));
            commands.forEach((name, words) -> {
                Samples millis = new Samples();
                Distribution.Outcome outcome = millis.time(() -> streamhouse.command(words.toArray(String[]::new)));
                Bench.require(outcome.status() == 0, outcome.err());
                report.add(name, sizes.rows / (millis.median() / 1e3), "rows/s");
            });
            Bench.require(
                    streamhouse
                                    .sql("SELECT count(*) FROM (FROM app.orders INTERSECT FROM app.again)")
                                    .number()
                            == sizes.rows,
                    "The rows that were exported and loaded again differ");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path write(Path file, int rows) throws IOException {
        LocalDateTime start = LocalDateTime.of(2030, 1, 1, 0, 0);
        try (Writer text = Files.newBufferedWriter(file)) {
            text.write("id,customer,total,placed_at,paid,note\n");
            for (int id = 0; id < rows; id++) {
                text.write(id + "," + id % 9_973 + "," + BigDecimal.valueOf(id % 100_003, 2) + ","
                        + start.plusSeconds(id) + "," + (id % 3 == 0) + ",\"order " + id + ", by post\"\n");
            }
        }
        return file;
    }
}
