package io.streamhouse.catalog.table;

import java.time.Duration;

/** How far behind the source's commit each tier may be. */
public record Slas(Duration hot, Duration warm, Duration cold) {
    public static final Slas DEFAULT = new Slas(Duration.ofSeconds(1), Duration.ofSeconds(5), Duration.ofHours(1));

    public Duration of(Tier tier) {
        return switch (tier) {
            case HOT -> hot;
            case WARM -> warm;
            case COLD -> cold;
        };
    }
}
