package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.util.Locale;

/** What a session can set. */
public enum Setting {
    SCHEMA,
    TIER,
    FRESHNESS,
    /** It always has a value, so a reset leaves it. */
    WORKSPACE,
    /** Like {@link #SEEN}, this is for clients to set, not for people. */
    MOMENT,
    SEEN;

    public static Setting named(String name) {
        for (Setting setting : values()) {
            if (setting.name().equalsIgnoreCase(name)) {
                return setting;
            }
        }
        throw new StreamhouseException(
                ErrorCode.INVALID_OPTION,
                name.matches("\\w{1,64}") ? "There is no setting named " + name : "There is no such setting",
                "The settings are schema, tier, freshness and workspace.");
    }

    public String sql() {
        return name().toLowerCase(Locale.ROOT);
    }
}
