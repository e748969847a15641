package io.streamhouse.server.views;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogClient;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedClient;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.write.BatchWriter;
import io.streamhouse.catalog.write.Change;
import io.streamhouse.catalog.write.RowSpool;
import io.streamhouse.catalog.write.WriteBatch;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.server.views.ViewCatalog.Goal;
import io.streamhouse.server.views.ViewCatalog.Task;
import io.streamhouse.server.views.flow.Flow;
import io.streamhouse.server.views.flow.StateFile;
import io.streamhouse.sql.Calculator;
import io.streamhouse.sql.view.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a view from goal to goal. Each step commits the state, with the step's writes in it, and then sends those as one numbered
 * batch. So after a crash the table has that batch or is due it. A state of which neither holds is of no use.
 */
final class ViewKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(ViewKeeper.class);

    /** Of the state file and all that is in it. */
    private static final int FORMAT = 1;

    private static final int HEAD = 0;

    /**
     * What the state is for, and the last batch that it has made.
     *
     * @param mark that batch's bookmark, which tells it from one of the same number that was made from a state on another machine
     */
    record Head(
            int format,
            String task,
            long sequence,
            long wholeMicros,
            @Nullable String mark) {}

    private final CatalogEndpoint endpoint;
    private final Path folder;
    private final Task task;
    private final String taskText;
    private final BatchWriter writer;
    private final StateFile file;
    private final Flow flow;
    private final List<DataType> types;
    private final List<ViewInput> inputs = new ArrayList<>();

    ViewKeeper(CatalogEndpoint endpoint, Path folder, Task task, StateFile file, Calculator calculator) {
        this.endpoint = endpoint;
        this.folder = folder;
        this.task = task;
        this.file = file;
        taskText = Json.write(task);
        types = task.target().types().subList(0, task.target().columns().size() - 1);
        writer = BatchWriter.open(endpoint, task.target(), "view");
        flow = new Flow(task.plan(), types, file, calculator);
    }

    /** Picks up where the state stands. Without one, it reads the view's own rows and its tables, and the next step writes the difference. */
    void resume() throws IOException {
        byte[] stored = flow.note(HEAD);
        if (stored == null) {
            LOG.info(
                    "{} has no state, and is computed from its tables",
                    task.target().name());
            adoptRows();
        } else {
            catchUp(Json.MAPPER.readValue(stored, Head.class));
        }
        for (Plan.Scan scan :
                task.plan() == null ? List.<Plan.Scan>of() : task.plan().scans()) {
            int number = inputs.size();
            inputs.add(new ViewInput(
                    new FeedClient(endpoint),
                    scan,
                    flow.note(HEAD + 1 + number),
                    change -> flow.change(number, change.before(), change.after())));
        }
        // From the right, so that a left join finds its partners there.
        for (int at = inputs.size() - 1; at >= 0; at--) {
            inputs.get(at).start();
        }
    }

    private void catchUp(Head head) {
        if (head.format() > FORMAT) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "The view's state is in format " + head.format() + ", and this build reads up to " + FORMAT,
                    "Run the newer Streamhouse that wrote it.");
        }
        long due = head.sequence() - writer.progress().sequence();
        boolean fits = due == 1
                || (due == 0 && Objects.equals(head.mark(), writer.progress().bookmark()));
        if (head.format() < FORMAT || !head.task().equals(taskText) || !fits) {
            throw new StreamhouseException(
                    ErrorCode.POSITION_LOST,
                    "The view's state does not fit its table or its query",
                    "It is made anew.");
        }
        if (due == 1) {
            send(head);
        }
        flow.output().forgetWrites();
    }

    private void adoptRows() {
        WriteTarget target = task.target();
        int width = types.size();
        FeedPosition position = FeedPosition.snapshot();
        while (writer.progress().point().offset() > 0 && !position.isWhole()) {
            FeedBatch batch =
                    new FeedClient(endpoint).read(new FeedRequest(target.name(), target.columns(), position, 1_000));
            batch.changes()
                    .forEach(change -> flow.output()
                            .adopt(Arrays.copyOf(change.row(), width), (Long) requireNonNull(change.row()[width])));
            position = batch.position();
        }
        if (task.plan() != null) {
            flow.output().retractAll();
        }
    }

    /** {@code last} is the goal of the step before, if this job has made one. */
    void step(@Nullable Goal last, Goal goal) throws IOException {
        if (task.plan() == null) {
            recompute();
        }
        for (int at = 0; at < inputs.size(); at++) {
            ViewInput input = inputs.get(at);
            ViewCatalog.Place place = requireNonNull(goal.tables().get(input.tableId()));
            // A refresh asks the feed in any case, which is how a change in what the owner may read is noticed.
            ViewCatalog.Place before = last == null || last.refreshes() != goal.refreshes()
                    ? null
                    : last.tables().get(input.tableId());
            if (before == null || !Objects.equals(before.point(), place.point())) {
                input.advanceTo(place.micros());
                flow.note(HEAD + 1 + at, input.saved());
            }
        }
        flow.flush();
        long written = writer.progress().sequence();
        // Even an empty view has a first batch, which says that it is filled.
        boolean writes = written == 0 || flow.output().hasWrites();
        Head head = new Head(
                FORMAT,
                taskText,
                writes ? written + 1 : written,
                goal.wholeMicros(),
                writes ? UUID.randomUUID().toString() : writer.progress().bookmark());
        flow.note(HEAD, Json.MAPPER.writeValueAsBytes(head));
        file.commit();
        if (writes) {
            send(head);
            flow.output().forgetWrites();
        }
    }

    private void recompute() throws IOException {
        flow.output().retractAll();
        try (RowFrames.Reader rows =
                new RowFrames.Reader(CatalogClient.post(endpoint, ViewCatalog.ROWS, List.of()), types)) {
            for (@Nullable Object[] row = rows.next(); row != null; row = rows.next()) {
                flow.output().accept(row, 1);
            }
        }
    }

    private void send(Head head) {
        int width = types.size();
        try (RowSpool rows = new RowSpool(task.target().types(), folder)) {
            flow.output().writes((row, number) -> {
                @Nullable Object[] numbered = row == null ? new Object[width + 1] : Arrays.copyOf(row, width + 1);
                numbered[width] = number;
                rows.add(row == null ? Change.DELETE : Change.UPSERT, numbered);
            });
            writer.write(
                    WriteBatch.of(head.sequence()).withBookmark(head.mark()).completeTo(head.wholeMicros()), rows);
        }
    }
}
