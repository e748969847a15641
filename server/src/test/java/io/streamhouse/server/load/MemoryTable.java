package io.streamhouse.server.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.write.RowSource;
import io.streamhouse.sql.write.TableLoader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One table in memory, whatever it is called. */
public final class MemoryTable implements TableLoader {
    public final List<List<Object>> rows = new ArrayList<>();
    TableSchema schema;
    List<String> notes = List.of();
    List<String> columns = List.of();

    /** A table that exists, with columns written as {@code name TYPE} and the first as its key. */
    static MemoryTable of(String... columns) {
        MemoryTable table = new MemoryTable();
        table.schema = new TableSchema(
                Stream.of(columns)
                        .map(column -> column.split(" "))
                        .map(words -> new Column(0, words[0], DataType.parse(words[1])))
                        .toList(),
                List.of(0));
        return table;
    }

    MemoryTable load(String text, String... options) {
        return load(text.getBytes(UTF_8), options);
    }

    /** Options are written as {@code name=value}. */
    MemoryTable load(byte[] contents, String... options) {
        LoadOptions parsed = LoadOptions.parse(name -> Stream.of(options)
                .filter(option -> option.startsWith(name + "="))
                .map(option -> option.substring(name.length() + 1))
                .toList());
        try {
            Path file = Files.write(Files.createTempFile("load", null), contents);
            try {
                Session session = Session.of(new io.streamhouse.catalog.read.Principal("admin", "default"));
                FileLoad.Report report = new FileLoad(this, session, new TableReference("app", "t"), parsed)
                        .run(file, new Cancellation());
                notes = report.notes();
                columns = report.columns().stream()
                        .map(column -> column.name() + " " + column.type())
                        .toList();
                return this;
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Optional<TableSchema> schemaOf(Session session, TableReference table) {
        return Optional.ofNullable(schema);
    }

    @Override
    public long load(Session session, Load load, RowSource source, Cancellation cancellation) {
        List<List<Object>> read = new ArrayList<>();
        for (Object[] row = source.next(); row != null; row = source.next()) {
            read.add(Arrays.asList(row));
        }
        rows.addAll(read);
        return read.size();
    }

    /** The columns, and then the rows. */
    @Override
    public String toString() {
        return columns + " " + rows;
    }
}
