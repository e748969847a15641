package io.streamhouse.catalog.read;

import io.streamhouse.catalog.table.Tier;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A principal and the settings of one request.
 *
 * @param schema where names without a schema are looked up
 * @param tier read only this tier, for tables without a suffix of their own; null and {@code HOT} mean all tiers as one
 * @param freshness how old an answer may be; null means as fresh as there is
 * @param moment reads the catalog as it was held under this id, instead of as it is
 * @param seen the time of the latest cut read under a freshness bound, by source id; no earlier one is chosen again
 */
public record Session(
        Principal principal,
        @Nullable String schema,
        @Nullable Tier tier,
        @Nullable Duration freshness,
        @Nullable String moment,
        Map<Long, Long> seen) {
    public Session {
        seen = Map.copyOf(seen);
    }

    public Session(Principal principal, @Nullable String schema, @Nullable Tier tier, @Nullable Duration freshness) {
        this(principal, schema, tier, freshness, null, Map.of());
    }

    public static Session of(Principal principal) {
        return new Session(principal, null, null, null);
    }

    public Session withWorkspace(String next) {
        return new Session(principal.in(next), schema, tier, freshness, moment, seen);
    }

    public Session withSchema(@Nullable String next) {
        return new Session(principal, next, tier, freshness, moment, seen);
    }

    public Session withTier(@Nullable Tier next) {
        return new Session(principal, schema, next, freshness, moment, seen);
    }

    public Session withFreshness(@Nullable Duration next) {
        return new Session(principal, schema, tier, next, moment, next == null ? Map.of() : seen);
    }

    public Session withMoment(@Nullable String next) {
        return new Session(principal, schema, tier, freshness, next, seen);
    }

    public Session withSeen(Map<Long, Long> next) {
        return new Session(principal, schema, tier, freshness, moment, next);
    }

    /** The session after a query. Without a bound every query reads the latest cut, so there is nothing to remember. */
    public Session after(List<ReadPlan> plans) {
        Map<Long, Long> next = new HashMap<>(seen);
        plans.forEach(plan -> next.merge(plan.table().sourceId(), plan.asOfMicros(), Math::max));
        return freshness == null ? this : withSeen(next);
    }
}
