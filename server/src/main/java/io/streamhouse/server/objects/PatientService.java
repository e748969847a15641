package io.streamhouse.server.objects;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.flink.Service;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a service again where it is while servers change their leader, so that it keeps what it has on that machine. */
record PatientService(Service service) implements Service {
    private static final Logger LOG = LoggerFactory.getLogger(PatientService.class);
    private static final long PAUSE_MILLIS = 500;

    /** Failures that go on for this long are the job's, and show in {@code sys.jobs}. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(45);

    private static final long RECOVERY_NANOS = TimeUnit.SECONDS.toNanos(30);

    @Override
    public void run(Context context) throws InterruptedException, IOException {
        // A library may swallow the interrupt, and fail in another way.
        AtomicBoolean cancelled = new AtomicBoolean();
        context.onCancel(() -> cancelled.set(true));
        long firstFailure = System.nanoTime();
        for (boolean failing = false; ; failing = true) {
            long start = System.nanoTime();
            try {
                service.run(context);
                return;
            } catch (IOException | UncheckedIOException | StreamhouseException e) {
                if (cancelled.get()) {
                    throw e;
                }
                long now = System.nanoTime();
                if (!failing || now - start > RECOVERY_NANOS) {
                    firstFailure = now;
                    LOG.info(
                            "{} was interrupted: {}",
                            Thread.currentThread().getName(),
                            StreamhouseException.describe(e));
                }
                if ((e instanceof StreamhouseException known && known.code() != ErrorCode.UNAVAILABLE)
                        || now - firstFailure > PATIENCE_NANOS) {
                    throw e;
                }
            }
            Thread.sleep(PAUSE_MILLIS);
        }
    }
}
