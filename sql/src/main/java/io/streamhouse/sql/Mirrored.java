package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.read.ReadPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's rows from its mirror, or from the lake and the tail if another query has taken the mirror past the plan's cut. */
final class Mirrored implements Relation {
    private final ReadPlan plan;
    private final Mirror mirror;
    private final Mirrors.Source source;
    private final Resources resources;
    private Relation.@Nullable Scan scan;

    /** The source reads at the plan's cut. */
    Mirrored(ReadPlan plan, Mirror mirror, Mirrors.Source source, Resources resources) {
        this.plan = plan;
        this.mirror = mirror;
        this.source = source;
        this.resources = resources;
    }

    @Override
    public String query(Worker worker) throws SQLException {
        String rows = scan == null
                ? mirror.read(requireNonNull(plan.tail()).to(), plan.schema().visibleColumns(), worker)
                : null;
        return rows == null ? scan().query(worker) : rows;
    }

    /** DuckDB too may try a condition on a deleted row before it leaves that out. */
    @Override
    public boolean skipsVersions() {
        return true;
    }

    @Override
    public List<String> explain() {
        try {
            List<String> lines = new ArrayList<>(scan().explain());
            lines.add("  mirror: read in place of both");
            return lines;
        } catch (SQLException e) {
            throw Failures.unreadable(e);
        }
    }

    private Relation.Scan scan() throws SQLException {
        try {
            scan = scan == null ? source.scan(resources) : scan;
            return scan;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
