package io.streamhouse.server.runtime;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.service.store.CutRecord;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.tiering.TieringWork;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.HotStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a new server does before it is ready, so that its first write does not pay for loading code. */
public final class Rehearsal {
    private static final Logger LOG = LoggerFactory.getLogger(Rehearsal.class);

    /** The catalog never gives this id, and the upkeep of the hot tier drops the table if a crash leaves it. */
    private static final Generation SCRATCH = new Generation(
            Integer.MAX_VALUE * 1024L,
            new TableSchema(List.of(new Column(1, "id", DataType.Primitive.BIGINT)), List.of(0)));

    private static final long TIERING_WAIT_SECONDS = 3;

    private Rehearsal() {}

    /** Tables that are there already load the same code as they recover, so then there is nothing to do. */
    public static CompletableFuture<Void> start(
            Image catalog, HotStore hot, CountDownLatch tieringStarted, Executor workers) {
        return !catalog.tables().isEmpty()
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(
                        () -> {
                            run(hot);
                            awaitTiering(tieringStarted);
                        },
                        workers);
    }

    /** The tiering job takes much processor time for a moment as it starts. */
    private static void awaitTiering(CountDownLatch started) {
        try {
            if (!started.await(TIERING_WAIT_SECONDS, TimeUnit.SECONDS)) {
                LOG.info("The tiering job is slow to start");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Makes, writes and drops a hot table. */
    private static void run(HotStore hot) {
        Stream.of(
                        SourceRecord.class,
                        TableRecord.class,
                        LakeRecord.class,
                        CutRecord.class,
                        Timeline.class,
                        TieringWork.class)
                .forEach(Json.MAPPER::writerFor);
        try {
            TableWriter writer = TableWriter.create(hot, SCRATCH, 0);
            writer.insert(new Object[] {1L}, new Stamp(0, 0));
            writer.flush();
            hot.drop(SCRATCH.id());
        } catch (RuntimeException e) {
            LOG.info("The hot tier could not be warmed up", e);
        }
    }
}
