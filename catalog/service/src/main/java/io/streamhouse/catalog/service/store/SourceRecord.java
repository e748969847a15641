package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source as stored.
 *
 * @param displayUrl the URL without its password
 * @param options as the user gave them; they are the defaults of the source's tables
 * @param epoch of the only writer that may publish
 * @param sync counts the SYNC statements
 */
public record SourceRecord(
        long id,
        String workspace,
        SourceSpec spec,
        String displayUrl,
        Map<String, String> options,
        Goal goal,
        long epoch,
        long sync) {
    /** What the reconciler should make of the source. */
    public enum Goal {
        RUNNING,
        PAUSED,
        /** Gone for users, but its slot is still to be removed. */
        DROPPED
    }

    public SourceRecord {
        options = Map.copyOf(options);
    }

    public String name() {
        return spec.name();
    }

    /** Also fences the present writer. */
    public SourceRecord withGoal(Goal next) {
        return new SourceRecord(id, workspace, spec, displayUrl, options, next, epoch + 1, sync);
    }

    /** Also fences the present writer. */
    public SourceRecord withUrl(String url, @Nullable String guardedUser, String shown) {
        return new SourceRecord(id, workspace, spec.withUrl(url, guardedUser), shown, options, goal, epoch + 1, sync);
    }

    /** Also fences the present writer. */
    public SourceRecord withSpec(SourceSpec next) {
        return new SourceRecord(id, workspace, next, displayUrl, options, goal, epoch + 1, sync);
    }

    public SourceRecord withOptions(Map<String, String> next) {
        return new SourceRecord(id, workspace, spec, displayUrl, next, goal, epoch, sync);
    }

    public SourceRecord withNextSync() {
        return new SourceRecord(id, workspace, spec, displayUrl, options, goal, epoch, sync + 1);
    }

    /** Whether this is a schema of native tables, which has no job and no database behind it. */
    public boolean isNative() {
        return spec.kind() == SourceKind.NATIVE;
    }
}
