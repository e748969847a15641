package io.streamhouse.tiering;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.catalog.tiering.TieringCatalog;
import io.streamhouse.catalog.tiering.TieringWork;
import io.streamhouse.storage.hot.LogLostException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one table's owner tells the catalog, and what the catalog answers. */
final class Reports {
    private static final Logger LOG = LoggerFactory.getLogger(Reports.class);
    private static final long COST_INTERVAL_MILLIS = 10_000;

    private final TieringCatalog catalog;
    private final long lakeId;
    private final Map<MaintenanceCost.Task, MaintenanceCost> costs = new EnumMap<>(MaintenanceCost.Task.class);
    private long costsSentAt = -COST_INTERVAL_MILLIS;
    private @Nullable LakeState reported;
    private Set<Long> pinned = Set.of();
    private @Nullable String lastError;

    Reports(TieringCatalog catalog, long lakeId) {
        this.catalog = catalog;
        this.lakeId = lakeId;
    }

    /** Reports the state unless it is the one last reported. */
    void changed(@Nullable LakeState state) {
        if (state != null && !state.equals(reported)) {
            report(state);
        }
    }

    void report(LakeState state) {
        pinned = Set.copyOf(catalog.reportLake(lakeId, state));
        reported = state;
        lastError = null;
    }

    /** The snapshots that queries read. Queries start only on reported ones, so an old answer errs on the safe side. */
    Set<Long> pinned() {
        return pinned;
    }

    /** Never throws: the catalog may be what has failed. */
    void failure(TieringWork.Item item, Throwable failure) {
        String error = StreamhouseException.describe(failure);
        if (!error.equals(lastError)) {
            LOG.warn("Tiering of {} failed and will be tried again", item.name(), failure);
        }
        lastError = error;
        try {
            if (failure instanceof LogLostException) {
                catalog.reportLogLost(lakeId, reported, item.cut().generation());
            }
            catalog.reportFailure(lakeId, error);
        } catch (RuntimeException e) {
            LOG.debug("Could not report the failure of {}", item.name(), e);
        }
    }

    void add(MaintenanceCost cost) {
        if (cost.runs() > 0) {
            costs.merge(cost.task(), cost, MaintenanceCost::plus);
        }
    }

    /** Costs are sent in batches, since each report is a write to the catalog's store. */
    long costsDue() {
        return costs.isEmpty() ? Chore.NEVER : costsSentAt + COST_INTERVAL_MILLIS;
    }

    /** Never throws: an account is not worth a table's open compactions. */
    void sendCosts(long now) {
        costsSentAt = now;
        try {
            for (MaintenanceCost cost : List.copyOf(costs.values())) {
                catalog.reportCost(lakeId, cost);
                costs.remove(cost.task());
            }
        } catch (RuntimeException e) {
            LOG.debug("Could not report the costs of lake table {}", lakeId, e);
        }
    }
}
