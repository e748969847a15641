package io.streamhouse.tiering;

import io.streamhouse.catalog.table.LakeTarget;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes a retired lake table, trying until it has. */
final class Purge implements Chore {
    private static final Logger LOG = LoggerFactory.getLogger(Purge.class);
    private static final long MAX_BACKOFF_MILLIS = 60_000;

    private final TableOwner.Context context;
    private final LakeTarget target;
    private final Backoff backoff = new Backoff(MAX_BACKOFF_MILLIS);

    Purge(TableOwner.Context context, LakeTarget target) {
        this.context = context;
        this.target = target;
    }

    @Override
    public Lane lane() {
        return Lane.LARGE_COMPACTIONS;
    }

    @Override
    public Slot slot() {
        return Slot.at(backoff.notBefore(), 0, true);
    }

    @Override
    public boolean run(boolean early) {
        try {
            context.lake().purge(target);
            context.catalog().reportPurged(target.id());
            return true;
        } catch (RuntimeException e) {
            if (!backoff.failing()) {
                LOG.warn("Could not delete the retired lake table {}; will try again", target.folder(), e);
            }
            backoff.failed(context.agenda().now(), 0);
            return false;
        }
    }
}
