package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import io.streamhouse.connectors.flink.type.Infinities;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Builds the source that follows a table, exactly once. Add it with {@code WatermarkStrategy.noWatermarks()}: it gives each row a
 * timestamp, and makes its own watermarks.
 */
public final class StreamhouseSource {
    private final CatalogEndpoint endpoint;
    private final Face face;
    private List<Column> fields;
    private @Nullable FeedPosition start;
    private @Nullable Duration idleAdvance;
    private LateRows lateRows = LateRows.KEEP;
    private Infinities infinities = Infinities.FAIL;

    StreamhouseSource(CatalogEndpoint endpoint, Face face, List<Column> fields) {
        this.endpoint = endpoint;
        this.face = face;
        this.fields = fields;
    }

    /** The name may end in {@code $changes} or {@code $versions}. */
    public static StreamhouseSource of(CatalogEndpoint endpoint, String schema, String table) {
        Face face = Face.of(new EngineClient(endpoint).catalog(), Reading.latest(schema, table), true);
        if (face.form() == Face.Form.ONCE) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    schema + "." + table + " has no changes to follow",
                    "Name a table or a stream, without a tier.");
        }
        return new StreamhouseSource(endpoint, face, face.columns());
    }

    /** Those that the rows are to have, in their order. */
    public StreamhouseSource columns(List<String> names) {
        fields = names.stream()
                .map(name -> face.columns().stream()
                        .filter(column -> column.name().equals(name))
                        .findFirst()
                        .orElseThrow(() -> new StreamhouseException(
                                ErrorCode.COLUMN_NOT_FOUND,
                                face.table().name() + " has no column " + name,
                                "Spell it as DESCRIBE does.")))
                .toList();
        return this;
    }

    /** For a job that has no state yet. */
    public StreamhouseSource startingAt(@Nullable FeedPosition position) {
        start = position;
        return this;
    }

    /** Once a stream has been quiet for this long, its event time moves on with the cuts' clock. */
    public StreamhouseSource idleAdvance(@Nullable Duration quiet) {
        idleAdvance = quiet;
        return this;
    }

    public StreamhouseSource lateRows(LateRows handling) {
        lateRows = handling;
        return this;
    }

    public StreamhouseSource infinities(Infinities handling) {
        infinities = handling;
        return this;
    }

    public RowType rowType() {
        return FlinkTypes.rowType(fields);
    }

    public Source<RowData, ?, ?> build() {
        return build(rowType(), true, true);
    }

    Source<RowData, ?, ?> build(RowType type, boolean exactTimes, boolean timed) {
        return new FeedSource(
                endpoint,
                new Following(face, fields, start(), exactTimes, timed, idleAdvance, lateRows, infinities),
                type);
    }

    private FeedPosition start() {
        if (face.form().isVersions()) {
            return startOfVersions();
        }
        if (start != null) {
            return start;
        }
        return face.onlyInserts() ? FeedPosition.earliest() : FeedPosition.snapshot();
    }

    /** A join with less than all versions would silently miss matches, so only the user may choose that. */
    private FeedPosition startOfVersions() {
        TableDescription table = face.table();
        if (table.key().isEmpty()) {
            throw refused("has no primary key, so its rows have no versions");
        }
        if (start == null || start.phase() == FeedPosition.Phase.START_EARLIEST) {
            if (!table.keepsHistory()) {
                throw refused("keeps no history; with 'scan.start' = 'snapshot' its versions begin at the job's start");
            }
            return FeedPosition.versions();
        }
        if (table.eventTime() != null) {
            throw refused("has an event time, so its versions can only be read from the earliest");
        }
        if (start.phase() != FeedPosition.Phase.START_SNAPSHOT && start.phase() != FeedPosition.Phase.SNAPSHOT) {
            throw refused("would have no version of its unchanged rows; start at 'earliest', 'as-of' or 'snapshot'");
        }
        return start;
    }

    private StreamhouseException refused(String why) {
        return new StreamhouseException(
                ErrorCode.NOT_SUPPORTED,
                face.table().name() + " " + why,
                "A lookup join, FOR SYSTEM_TIME AS OF a processing time, reads the present rows instead.");
    }
}
