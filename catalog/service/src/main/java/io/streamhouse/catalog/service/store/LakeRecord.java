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
 */
public record LakeRecord(
        LakeTarget target,
        @Nullable String pointer,
        @Nullable LakeState state,
        List<MaintenanceCost> costs,
        boolean retired) {
    public LakeRecord {
        costs = List.copyOf(costs);
    }

    public static LakeRecord of(LakeTarget target) {
        return new LakeRecord(target, null, null, List.of(), false);
    }

    /** The snapshot that is the warm or the cold tier, if there is one yet. */
    public @Nullable LakeSnapshot snapshot(Tier tier) {
        if (state == null) {
            return null;
        }
        return tier == Tier.COLD ? state.cold() : state.warm();
    }

    public LakeRecord withPointer(String next) {
        return new LakeRecord(target, next, state, costs, retired);
    }

    public LakeRecord withState(LakeState next, List<MaintenanceCost> nextCosts) {
        return new LakeRecord(target, pointer, next, nextCosts, retired);
    }

    public LakeRecord retire() {
        return new LakeRecord(target, pointer, state, costs, true);
    }
}
