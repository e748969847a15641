package io.streamhouse.catalog.table;

import java.util.Locale;

/** Where rows are read from, hottest first. */
public enum Tier {
    HOT,
    WARM,
    COLD;

    public String sql() {
        return name().toLowerCase(Locale.ROOT);
    }
}
