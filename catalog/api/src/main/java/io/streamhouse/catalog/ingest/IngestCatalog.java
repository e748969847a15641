package io.streamhouse.catalog.ingest;

import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a source's writer needs of the catalog. Every change is durable on return. A call by any but the newest writer
 * fails with {@code WRITER_FENCED}.
 */
public interface IngestCatalog {
    /** Fences every earlier writer of the source. */
    Assignment acquire(long sourceId);

    /** Returns once the orders differ from those known, or after {@code waitMillis}. */
    Orders awaitOrders(Writer writer, Orders known, long waitMillis);

    /**
     * Takes the table out of the cut, creating it if need be, and gives it a new generation to be filled. Column ids are
     * assigned here.
     *
     * @throws io.streamhouse.catalog.StreamhouseException {@code ALREADY_EXISTS} if another source has the name
     */
    Table startCopy(Writer writer, TableName name, TableSchema schema, List<Notice> notices);

    /** Takes the table out of the cut, creating it if need be, so that reading it gives the error. */
    Table refuse(Writer writer, TableName name, String error);

    void dropTable(Writer writer, long tableId);

    /**
     * Gives each {@linkplain io.streamhouse.catalog.table.Column#NEW new} column of a table's next schema its id. Nothing
     * else changes until a cut carries the result as an {@link Alteration}.
     */
    TableSchema evolve(Writer writer, long tableId, TableSchema next);

    /**
     * Renames tables, by id, all at once, so that they may swap names. Their rows and lake tables stay.
     *
     * @throws io.streamhouse.catalog.StreamhouseException {@code ALREADY_EXISTS} if a name is taken
     */
    void rename(Writer writer, Map<Long, TableName> names);

    /**
     * Says that the rows under one name, in any case of letters, go to another by way of a new copy. That name gets the row filters and
     * classifications too, whether or not it has a table yet. To be called before the copy is in a cut.
     */
    void passPolicies(Writer writer, TableName from, TableName to);

    /**
     * Says that tables may have been renamed unseen. Each table that has never been in a cut gets, in doubt, all policies of the missing
     * table, and those of any other table whose columns it has. To be called before the missing one is dropped.
     *
     * @param missing a table that has gone without a word in the log, or null if the log itself was lost
     */
    void doubtPolicies(Writer writer, @Nullable TableName missing);

    /** Says that the log has told what became of a table, in any case of letters, and takes back the doubts that its going raised. */
    void clearDoubts(Writer writer, TableName explained);

    /** A new generation with the same schema, which takes over when a cut names it. */
    Generation nextGeneration(Writer writer, long tableId);

    /** Keeps the connector's own description of the table for the next writer. */
    void describe(Writer writer, long tableId, String memo);

    /** Makes the next cut. Everything that it covers must be durable in the hot tier. Clears the source's failure. */
    void publish(Writer writer, CutStep step);

    void reportProgress(Writer writer, Progress progress);

    /** Says why the writer has stopped. */
    void reportFailure(Writer writer, String error);
}
