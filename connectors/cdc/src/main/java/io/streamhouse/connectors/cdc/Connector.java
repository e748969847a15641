package io.streamhouse.connectors.cdc;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.connectors.cdc.verify.TableReader;
import io.streamhouse.storage.hot.HotStore;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One kind of source. Safe to share between threads. Every failure is a {@code StreamhouseException} without secrets. */
public interface Connector {
    /** A source that has passed its checks, its URL without secrets, the schemas that its tables will have here, and what its user should be told. */
    record Checked(SourceSpec spec, String displayUrl, Set<String> schemas, List<String> warnings) {
        public Checked(SourceSpec spec, String displayUrl, Set<String> schemas) {
            this(spec, displayUrl, schemas, List.of());
        }
    }

    /**
     * One look at a source.
     *
     * @param retainedBytes how much log it keeps for our sake; null if it keeps none
     * @param clockAheadMicros how far its clock is ahead of ours
     */
    record Probe(@Nullable Long retainedBytes, long clockAheadMicros) {}

    /** One life of a source's writer: fence, undo, then resume. A failure ends it, and the next one starts afresh. */
    interface Ingest {
        /** Runs until it fails, or until it is cancelled and its thread interrupted. */
        void run() throws InterruptedException;

        /** Ends the calls that an interrupt does not. From any thread. */
        void cancel();
    }

    /** The names of the options that this kind of source has of its own. */
    default Set<String> options() {
        return Set.of();
    }

    /** Checks everything that can be known beforehand. It changes nothing in the source. */
    Checked check(String name, String url, List<TableReference> tables, Map<String, String> options, Checklist checks);

    /** The source's {@linkplain #options own options} after ALTER SOURCE has set some of them. */
    default Map<String, String> alterOptions(SourceSpec source, Map<String, String> changes) {
        throw new StreamhouseException(
                ErrorCode.INVALID_OPTION,
                "The option " + changes.keySet().iterator().next() + " is fixed when the source is created",
                "Create another source.");
    }

    /** Checks another URL for a source that exists, and returns it without secrets. */
    String checkUrl(String url);

    Ingest ingest(IngestCatalog catalog, HotStore hot, long sourceId, Path scratch);

    Probe probe(SourceSpec source, Clock clock);

    /** For a source that holds tables to compare the replica with. The bookmark is that of its latest cut. */
    default TableReader tableReader(SourceSpec source, Supplier<Optional<String>> bookmark) {
        throw new StreamhouseException(
                ErrorCode.NOT_SUPPORTED,
                "Source " + source.name() + " cannot be verified: a " + source.kind()
                        + " source has no tables to compare with",
                "VERIFY is for database sources.");
    }

    /** Lets the source forget the log that it keeps for us. The next writer copies every table again. */
    default void releaseLog(SourceSpec source) {}

    /** Removes all that Streamhouse created in the source. Its writer must have stopped. */
    default void remove(SourceSpec source) {}

    /** What {@link #remove} does, for an administrator to run. */
    default String removalScript(SourceSpec source) {
        return "";
    }
}
