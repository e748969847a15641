package io.streamhouse.connectors.flink.sink;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.write.BatchWriter;
import io.streamhouse.catalog.write.Change;
import io.streamhouse.catalog.write.RowSpool;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.connectors.flink.type.StreamhouseRows;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEventGateway;
import org.apache.flink.runtime.state.OperatorStateCheckpointOutputStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StatePartitionStreamProvider;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.jspecify.annotations.Nullable;

/**
 * The sink's one task. Its state is raw, which Flink copies into a checkpoint without holding it in memory: the format's
 * number, the writer's name, whether it owns the table, and then the {@link Delivery}'s part.
 */
@SuppressWarnings("serial") // Made by its factory, in the task.
final class SinkOperator extends AbstractStreamOperator<Void> implements OneInputStreamOperator<RowData, Void> {
    private static final int FORMAT = 1;

    static final class Maker extends AbstractStreamOperatorFactory<Void>
            implements OneInputStreamOperatorFactory<RowData, Void>, CoordinatedOperatorFactory<Void> {
        private static final long serialVersionUID = 1L;

        private final SinkSettings settings;

        Maker(SinkSettings settings) {
            this.settings = settings;
        }

        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature.
        public <T extends StreamOperator<Void>> T createStreamOperator(StreamOperatorParameters<Void> parameters) {
            return (T) new SinkOperator(parameters, settings);
        }

        @Override
        @SuppressWarnings("rawtypes")
        public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
            return SinkOperator.class;
        }

        @Override
        public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID operator) {
            return new CheckpointAsker.Maker(operator);
        }
    }

    private final SinkSettings settings;
    private final WriteTarget target;
    private final StreamhouseRows rows;
    private final ProjectedRowData projected;
    private final OperatorEventGateway asker;
    private String name;
    private @Nullable Delivery delivery;
    private boolean ticking;

    private SinkOperator(StreamOperatorParameters<Void> parameters, SinkSettings settings) {
        super(parameters);
        this.settings = settings;
        target = Json.read(settings.target(), WriteTarget.class);
        rows = new StreamhouseRows(settings.fields(), target.columns());
        projected = ProjectedRowData.from(settings.places());
        asker = parameters
                .getOperatorEventDispatcher()
                .getOperatorEventGateway(parameters.getStreamConfig().getOperatorID());
        name = Objects.requireNonNullElse(settings.writer(), settings.ownName());
    }

    @Override
    public void initializeState(StateInitializationContext context) throws IOException {
        Environment environment = getContainingTask().getEnvironment();
        Path directory = environment.getIOManager().getSpillingDirectories()[0].toPath();
        Supplier<RowSpool> spools = () -> new RowSpool(target.types(), directory);
        if (environment.getJobType() == JobType.BATCH) {
            // Under a name that outlasts the job, its next run would be taken for a repeat.
            name = settings.ownName();
            delivery = new BatchDelivery(openWriter(), spools, settings.overwrite() || settings.ownsTable());
            return;
        }
        if (settings.overwrite()) {
            throw new IllegalStateException("Only a batch job can overwrite a table");
        }
        Iterator<StatePartitionStreamProvider> parts =
                context.getRawOperatorStateInputs().iterator();
        DataInputStream state = parts.hasNext()
                ? new DataInputStream(new BufferedInputStream(parts.next().getStream()))
                : null;
        String before = state == null ? name : readHead(state);
        name = Objects.requireNonNullElse(settings.writer(), before);
        if (settings.ownsTable()) {
            OwnedDelivery owned = new OwnedDelivery(openWriter(), spools);
            delivery = owned;
            if (state != null) {
                owned.restore(state);
            }
            return;
        }
        Configuration job = environment.getJobConfiguration();
        CheckpointedDelivery checkpointed = new CheckpointedDelivery(
                openWriter(),
                spools,
                CheckpointingOptions.isCheckpointingEnabled(job)
                        ? () -> asker.sendEventToCoordinator(new CheckpointAsker.Ask())
                        : null,
                job.get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH));
        delivery = checkpointed;
        if (state == null) {
            checkpointed.start(settings.keyed());
        } else {
            checkpointed.restore(state, !name.equals(before));
        }
    }

    /** Returns the writer's name. */
    private String readHead(DataInputStream state) throws IOException {
        int format = state.readInt();
        if (format > FORMAT) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "The sink's state is in format " + format + ", and this connector reads up to " + FORMAT,
                    "Use the newer connector that wrote it.");
        }
        String writer = state.readUTF();
        if (state.readBoolean() != settings.ownsTable()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "'sink.owns-table' is not what it was when the job's state was stored",
                    "Set it back, or start the job without state.");
        }
        return writer;
    }

    private BatchWriter openWriter() {
        return BatchWriter.open(settings.endpoint(), target, name);
    }

    @Override
    public void open() {
        tickSoon();
    }

    @Override
    public void processElement(StreamRecord<RowData> element) {
        RowData row = element.getValue();
        Change change =
                switch (row.getRowKind()) {
                    case INSERT -> settings.keyed() ? Change.UPSERT : Change.INSERT;
                    case UPDATE_AFTER -> Change.UPSERT;
                    case UPDATE_BEFORE, DELETE -> Change.DELETE;
                };
        delivery().add(change, rows.convert(projected.replaceRow(row)));
        tickSoon();
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
        // The last watermark says that the input has ended, and is no time.
        if (mark.getTimestamp() != Long.MAX_VALUE) {
            delivery().reach(TimeUnit.MILLISECONDS.toMicros(mark.getTimestamp()));
            tickSoon();
        }
        super.processWatermark(mark);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A timer that fails, fails the task.
    private void tickSoon() {
        if (ticking) {
            return;
        }
        ticking = true;
        long due = getProcessingTimeService().getCurrentProcessingTime()
                + settings.interval().toMillis();
        getProcessingTimeService().registerTimer(due, time -> {
            ticking = false;
            if (delivery().tick()) {
                tickSoon();
            }
        });
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        OperatorStateCheckpointOutputStream raw = context.getRawOperatorStateOutput();
        raw.startNewPartition();
        DataOutputStream state = new DataOutputStream(raw);
        state.writeInt(FORMAT);
        state.writeUTF(name);
        state.writeBoolean(settings.ownsTable());
        delivery().snapshot(context.getCheckpointId(), state);
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        delivery().completed(checkpoint);
    }

    @Override
    public void finish() {
        delivery().finish();
    }

    @Override
    public void close() throws Exception {
        if (delivery != null) {
            delivery.close();
        }
        super.close();
    }

    private Delivery delivery() {
        return requireNonNull(delivery);
    }
}
