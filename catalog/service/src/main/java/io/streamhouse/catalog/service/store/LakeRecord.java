package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A lake table as stored.
 *
 * @param pointer the lake format's own, such as Iceberg's metadata file
 * @param state as the tiering service last reported it
 * @param retired whether no table uses it any more
 * @param successor the id of the lake table, of another layout, that is being filled to take its place, or 0
 */
public record LakeRecord(
        LakeTarget target,
        @Nullable String pointer,
        @Nullable LakeState state,
        List<MaintenanceCost> costs,
        boolean retired,
        long successor) {
    public LakeRecord {
        costs = List.copyOf(costs);
    }

    public static LakeRecord of(LakeTarget target) {
        return new LakeRecord(target, null, null, List.of(), false, 0);
    }

    /** The snapshot that is the warm or the cold tier, if there is one yet. */
    public @Nullable LakeSnapshot snapshot(Tier tier) {
        if (state == null) {
            return null;
        }
        return tier == Tier.COLD ? state.cold() : state.warm();
    }

    public LakeRecord withPointer(String next) {
        return new LakeRecord(target, next, state, costs, retired, successor);
    }

    public LakeRecord withState(LakeState next, List<MaintenanceCost> nextCosts) {
        return new LakeRecord(target, pointer, next, nextCosts, retired, successor);
    }

    public LakeRecord retire() {
        return new LakeRecord(target, pointer, state, costs, true, 0);
    }

    public LakeRecord withSuccessor(long id) {
        return new LakeRecord(target, pointer, state, costs, retired, id);
    }
}
