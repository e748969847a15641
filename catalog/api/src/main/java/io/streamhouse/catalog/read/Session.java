package io.streamhouse.catalog.read;

import io.streamhouse.catalog.table.Tier;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A principal and the settings of one request.
 *
 * @param schema where names without a schema are looked up
 * @param tier read only this tier, for tables without a suffix of their own; null and {@code HOT} mean all tiers as one
 * @param freshness how old an answer may be; null means as fresh as there is
 */
public record Session(
        Principal principal,
        @Nullable String schema,
        @Nullable Tier tier,
        @Nullable Duration freshness) {
    public static Session of(Principal principal) {
        return new Session(principal, null, null, null);
    }
}
