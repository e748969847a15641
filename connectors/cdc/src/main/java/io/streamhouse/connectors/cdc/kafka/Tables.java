package io.streamhouse.connectors.cdc.kafka;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.Alteration;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.kafka.message.Layout;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.LogLostException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Kafka source's two tables, in the catalog and in the hot tier: the topic's own, and its dead letters. */
final class Tables implements Target {
    private final IngestCatalog catalog;
    private final HotStore hot;
    private final CutWriter cuts;
    private final Writer writer;
    private final TableName name;
    private final TableName lettersName;
    private final MessageRows messages;
    private final @Nullable Table found;
    private final @Nullable Table foundLetters;
    private @Nullable Layout layout;
    private @Nullable TableWriter rows;
    private long id;

    Tables(IngestCatalog catalog, HotStore hot, CutWriter cuts, Assignment assignment, KafkaOptions options) {
        this.catalog = catalog;
        this.hot = hot;
        this.cuts = cuts;
        writer = assignment.writer();
        name = new TableName(assignment.source().name(), options.table());
        lettersName = new TableName(assignment.source().name(), DeadLetters.TABLE);
        messages = new MessageRows(options);
        found = find(assignment, name);
        foundLetters = find(assignment, lettersName);
    }

    private static @Nullable Table find(Assignment assignment, TableName name) {
        return assignment.tables().stream()
                .map(Assignment.Captured::table)
                .filter(table -> table.name().equals(name))
                .findAny()
                .orElse(null);
    }

    /**
     * Whether the topic must be read from its start. A table that is not live beside live dead letters was made for a
     * message past the last cut, and reading resumes before that.
     */
    boolean needRereading(Orders orders) {
        return (found != null && orders.recopy().containsKey(found.id())) || (!isLive(found) && !keepsLetters(orders));
    }

    boolean keepsLetters(Orders orders) {
        return foundLetters != null && isLive(foundLetters) && !orders.recopy().containsKey(foundLetters.id());
    }

    private static boolean isLive(@Nullable Table table) {
        return table != null && table.state() == Table.State.LIVE;
    }

    /**
     * Starts both tables afresh, and returns the writer of dead letters. Neither is in the cut that {@code announce} makes.
     *
     * @param first null if no message has told the table's columns yet
     */
    TableWriter restart(@Nullable Layout first, Runnable announce) {
        // In this order, a crash in between leaves what needRereading takes for a reason.
        Table letters = takeOut(lettersName, DeadLetters.SCHEMA, List.of());
        Layout wanted = first == null && found != null ? layoutOf(found) : first;
        Table table = wanted == null ? null : takeOut(name, wanted.schema(), wanted.notices());
        announce.run();
        if (table != null) {
            adopt(table, start(table));
        }
        return start(letters);
    }

    /** Carries on from the last cut, and returns the writer of dead letters. */
    TableWriter resume(Orders orders) {
        if (found != null && isLive(found)) {
            adopt(found, recover(found));
            Layout completed = requireNonNull(layout).completed();
            if (completed != layout) {
                reshape(completed);
            }
        } else if (found != null) {
            reshape(layoutOf(found));
        }
        return keepsLetters(orders)
                ? recover(requireNonNull(foundLetters))
                : start(takeOut(lettersName, DeadLetters.SCHEMA, List.of()));
    }

    private TableWriter recover(Table table) {
        try {
            return cuts.recover(table.id(), requireNonNull(table.generation()));
        } catch (LogLostException e) {
            // Doing so unasked could drop rows that the topic no longer has.
            throw new StreamhouseException(
                    ErrorCode.SOURCE_FAILING,
                    "The hot tier has lost part of " + table.name(),
                    "Run RESYNC TABLE " + table.name() + ".",
                    e);
        }
    }

    private Table takeOut(TableName which, TableSchema schema, List<Notice> notices) {
        Table table = catalog.startCopy(writer, which, schema, notices);
        cuts.withdraw(table.id());
        return table;
    }

    private TableWriter start(Table table) {
        return admit(table.id(), requireNonNull(table.generation()));
    }

    private TableWriter admit(long tableId, Generation generation) {
        TableWriter created = TableWriter.create(hot, generation, writer.epoch());
        cuts.admit(tableId, created);
        return created;
    }

    private void adopt(Table table, TableWriter tableWriter) {
        id = table.id();
        layout = layoutOf(table);
        rows = tableWriter;
    }

    private Layout layoutOf(Table table) {
        return new Layout(messages.rules(), requireNonNull(table.generation()).schema(), table.notices());
    }

    /** The table's id, or 0 while there is none. */
    long id() {
        return id;
    }

    TableName name() {
        return name;
    }

    @Override
    public @Nullable Layout layout() {
        return layout;
    }

    @Override
    public void reshape(Layout next) {
        if (layout == null) {
            Table table = takeOut(name, next.schema(), next.notices());
            adopt(table, start(table));
        } else {
            layout = next.with(catalog.evolve(writer, id, next.schema()));
            cuts.alter(id, new Alteration(layout.schema(), layout.notices(), null));
        }
    }

    @Override
    public void truncate() {
        rows = admit(id, catalog.nextGeneration(writer, id));
    }

    @Override
    public TableWriter rows() {
        return requireNonNull(rows);
    }
}
