package io.streamhouse.server.derived;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.ContinuousObject.Kind;
import io.streamhouse.connectors.flink.sink.StreamhouseSink;
import io.streamhouse.jobs.derived.ResultSink;
import io.streamhouse.jobs.derived.Versions;
import io.streamhouse.server.feed.Feeds;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.objects.ContinuousObjects;
import io.streamhouse.server.objects.FlinkQueries;
import io.streamhouse.server.objects.JobContext;
import io.streamhouse.server.objects.JobFactory;
import io.streamhouse.server.tables.NativeTables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.TablePipeline;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.RowType;

/** Makes the jobs of derived streams and streaming tables. */
public record DerivedJobs(FlinkQueries queries, Functions functions, Feeds feeds) implements JobFactory {
    static final String RETRACTED = "_retracted";

    /** A stream's sink asks for one whenever it has rows, so this only bounds what a restart does again. */
    private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(20);

    /** Has the objects' jobs run, and the readers of a stream whose event time is its job's told of that job's watermark. */
    public void register(Catalog catalog, ContinuousObjects objects, NativeTables tables) {
        objects.register(Kind.DERIVED_STREAM, this);
        objects.register(Kind.STREAMING_TABLE, this);
        feeds.takeWatermarks(id -> catalog.store()
                .image()
                .keeper(id)
                .filter(object -> object.kind() == Kind.DERIVED_STREAM
                        && Derivation.of(object).rowTime() != null)
                .map(object -> tables.completeMicros(id).orElse(Long.MIN_VALUE))
                .orElse(null));
    }

    @Override
    public JobGraph build(JobContext context) {
        Derivation derivation = Derivation.of(context.object());
        Duration every = derivation.query().emit().every();
        // A checkpoint also commits what waits.
        Duration interval = every != null && every.compareTo(CHECKPOINT_INTERVAL) > 0 ? every : CHECKPOINT_INTERVAL;
        return queries.job(context, derivation.query().schema(), interval, flink -> {
            Planning planning = new Planning(
                    flink, derivation.query(), functions.inJars(context.object().reads()));
            new ResultSink(!derivation.isStream(), rows -> write(context, derivation, rows)).install(flink.tables());
            Supplier<TablePipeline> pipeline = () -> Planning.intoSink(
                    Planning.select(planning.result(), derivation.columns(), derivation.rowTime()), derivation.key());
            if (planning.isPlain()) {
                return flink.graph(() -> pipeline.get().compilePlan());
            }
            planning.attach(pipeline.get());
            return flink.graph();
        });
    }

    private static DataStreamSink<?> write(JobContext context, Derivation derivation, DataStream<RowData> rows) {
        ContinuousObject object = context.object();
        StreamhouseSink sink = StreamhouseSink.into(context.endpoint(), requireNonNull(object.schema()), object.name())
                .writer("job-" + object.id())
                .uid("write");
        RowType fields = ((InternalTypeInfo<RowData>) rows.getType()).toRowType();
        Duration every = derivation.query().emit().every();
        if (derivation.isStream() && derivation.changes() != Derivation.Changes.NONE) {
            List<RowType.RowField> appended = new ArrayList<>(fields.getFields());
            if (derivation.showsRetractions()) {
                appended.add(new RowType.RowField(RETRACTED, new BooleanType()));
            }
            RowType type = new RowType(appended);
            return sink.fields(type).attach(Versions.of(rows, fields, type, derivation.showsRetractions(), every));
        }
        if (every != null) {
            sink.interval(every);
        }
        return (derivation.isStream() ? sink : sink.owningTable())
                .fields(fields)
                .attach(rows);
    }

    @Override
    public Map<String, Long> counts(ContinuousObject object) {
        String reader = JobContext.nameOf(object);
        return JobFactory.withMissedEntries(Map.of(LATE_ROWS, feeds.lateRows(reader)), feeds.missedEntries(reader));
    }
}
