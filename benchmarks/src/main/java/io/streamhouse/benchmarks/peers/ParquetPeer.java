package io.streamhouse.benchmarks.peers;

import io.streamhouse.sandbox.TemporaryDirectory;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;

/** DuckDB in this process, on one Parquet file for each table, sorted by key. It follows nothing. */
final class ParquetPeer implements Peer {
    private final TemporaryDirectory directory = new TemporaryDirectory("streamhouse-parquet-");
    private final JdbcSession duckdb = JdbcSession.open(
            "jdbc:duckdb:",
            Map.of(
                    "autoinstall_known_extensions",
                    "false",
                    "temp_directory",
                    directory.path().resolve("spill").toString()));

    /** Exports the source as it is now. */
    @Override
    public void prepare(Source source) {
        duckdb.rows("SET parquet_metadata_cache = true");
        for (Table table : source.tables) {
            Path csv = directory.path().resolve("rows.csv");
            String parquet = quoted(directory.path().resolve(table.name() + ".parquet"));
            try (OutputStream out = Files.newOutputStream(csv);
                    OutputStream buffered = new BufferedOutputStream(out)) {
                source.session
                        .connection()
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyOut("COPY " + table.name() + " TO STDOUT (FORMAT csv)", buffered);
            } catch (IOException | SQLException e) {
                throw new IllegalStateException("Could not export " + table.name(), e);
            }
            String columns = table.columns().stream()
                    .map(column -> column.name() + ": '" + column.type() + "'")
                    .collect(Collectors.joining(", "));
            duckdb.rows("COPY (FROM read_csv(" + quoted(csv) + ", auto_detect = false, header = false, columns = {"
                    + columns + "}) ORDER BY " + table.keyList() + ") TO " + parquet);
            duckdb.rows("CREATE VIEW " + table.name() + " AS FROM read_parquet(" + parquet + ")");
        }
    }

    private static String quoted(Path file) {
        return "'" + file.toString().replace("'", "''") + "'";
    }

    @Override
    public void copy(Source.Changes rows) {}

    @Override
    public void settle() {}

    @Override
    public double drain(Supplier<Source.Changes> backlog) {
        throw new UnsupportedOperationException("Parquet files follow no source");
    }

    /** Closing it leaves DuckDB open. */
    @Override
    @SuppressWarnings("UnnecessaryMethodReference")
    public Session connect() {
        return duckdb::rows;
    }

    @Override
    public void close() {
        try (directory) {
            duckdb.close();
        }
    }
}
