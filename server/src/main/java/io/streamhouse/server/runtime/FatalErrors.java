package io.streamhouse.server.runtime;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.EOFException;
import java.net.BindException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the process when a server inside it has failed for good. Everything acknowledged is on disk and a start recovers
 * from any crash, so halting is safe, while an orderly shutdown could wait for ever on the server that died.
 */
public final class FatalErrors {
    public static final int EXIT_STATUS = 70;

    private static final Logger LOG = LoggerFactory.getLogger(FatalErrors.class);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

    private final String server;
    private volatile boolean armed;

    public FatalErrors(String server) {
        this.server = server;
    }

    /** Called once the server has started. A failure before that is thrown to whoever starts it. */
    public void arm() {
        armed = true;
    }

    /** Called before the server is closed, since its parts then see each other go. */
    public void disarm() {
        armed = false;
    }

    public void report(Throwable cause) {
        if (!armed) {
            LOG.debug("{} failed while starting or stopping", server, cause);
            return;
        }
        try {
            LOG.error("{} failed; halting", server, cause);
            System.err.println("Streamhouse stopped because " + server + " failed: "
                    + StreamhouseException.describe(cause)
                    + (cause instanceof StreamhouseException
                            ? ""
                            : "\nCheck that the disk has room, then start it again. The log has the details."));
        } finally {
            Runtime.getRuntime().halt(EXIT_STATUS);
        }
    }

    /** Fluss takes a batch that outgrows its buffers for a broken disk. Nothing was written. */
    public void reportUnlessOutOfBuffers(Throwable cause) {
        if (cause instanceof EOFException && String.valueOf(cause.getMessage()).startsWith("Failed to allocate")) {
            LOG.info("A batch did not fit into Fluss's buffers; its writer will send it in parts");
        } else {
            report(cause);
        }
    }

    /** Waits a while for the server to stop. */
    public void stop(CompletableFuture<?> stopping) {
        try {
            stopping.orTimeout(STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
        } catch (RuntimeException failure) {
            LOG.warn("{} did not stop cleanly; the next start will recover", server, failure);
        }
    }

    public StreamhouseException couldNotStart(String ports, Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof StreamhouseException known) {
                return known;
            }
            if (cause instanceof BindException
                    || String.valueOf(cause.getMessage()).contains("Address already in use")) {
                return new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        server + " cannot listen on " + ports + ": the address is in use",
                        "Stop what uses it, or choose other ports with --port.",
                        failure);
            }
        }
        return new StreamhouseException(
                ErrorCode.UNAVAILABLE,
                server + " could not start: " + StreamhouseException.describe(failure),
                "Check that the disk has room. The log has the details.",
                failure);
    }
}
