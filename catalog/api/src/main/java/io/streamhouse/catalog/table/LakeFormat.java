package io.streamhouse.catalog.table;

import java.util.Locale;

/** The open table format that holds the warm and cold tiers. */
public enum LakeFormat {
    ICEBERG,
    PAIMON;

    public String sql() {
        return name().toLowerCase(Locale.ROOT);
    }
}
