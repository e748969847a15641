package io.streamhouse.sql.write;

import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Cancellation;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes rows that do not come from SQL. Safe to share between threads. Every failure is a {@code StreamhouseException}. */
public interface TableLoader {
    /**
     * What to write, and where.
     *
     * @param columns those that each row has, in its order. A table that exists must have them by name and type, and
     *     gives its other columns their defaults. Their ids are ignored.
     * @param key names the primary key of a table that has to be created; empty gives it none
     * @param options of a table that has to be created, as in {@code WITH}
     * @param upsert whether a row replaces the one that has its key; otherwise that is an error
     * @param distinctKeys whether it is an error for two of the rows to have one key, in a table that has no version
     *     or event time to choose between them
     */
    record Load(
            TableReference table,
            List<Column> columns,
            List<String> key,
            Map<String, String> options,
            boolean upsert,
            boolean distinctKeys) {}

    /** The schema of the table, or empty if a load would create it. Fails for a table that cannot be written. */
    Optional<TableSchema> schemaOf(Session session, TableReference table);

    /**
     * Creates the schema and the table if need be and writes every row, as one atomic statement of any size.
     *
     * @param rows with values as {@link DataType} describes
     * @return how many rows were written
     */
    long load(Session session, Load load, RowSource rows, Cancellation cancellation);
}
