package io.streamhouse.sql;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.sql.syntax.Script;
import io.streamhouse.sql.syntax.Setting;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A session's settings as text, the form in which users give them and clients keep them. */
public final class Settings {
    private static final int LONGEST_VALUE = 256;

    private Settings() {}

    /** The session with one setting changed, or with null, reset. */
    public static Session with(Session session, Setting setting, @Nullable String value) {
        if (value != null && (value.isEmpty() || value.length() > LONGEST_VALUE || Script.mayHoldSecret(value))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "That is not a value for " + setting.sql(),
                    "Write SET schema = 'shop', SET tier = 'warm' or SET freshness = '30s'.");
        }
        Principal principal = session.principal();
        return switch (setting) {
            case SCHEMA -> new Session(principal, value, session.tier(), session.freshness());
            case TIER ->
                new Session(principal, session.schema(), value == null ? null : tier(value), session.freshness());
            case FRESHNESS ->
                new Session(
                        principal,
                        session.schema(),
                        session.tier(),
                        value == null ? null : Durations.parse("freshness", value));
        };
    }

    /** The settings that have a value, by name. */
    public static Map<String, String> of(Session session) {
        Map<String, String> settings = new LinkedHashMap<>();
        if (session.schema() != null) {
            settings.put(Setting.SCHEMA.sql(), session.schema());
        }
        if (session.tier() != null) {
            settings.put(Setting.TIER.sql(), session.tier().sql());
        }
        if (session.freshness() != null) {
            settings.put(Setting.FRESHNESS.sql(), Durations.format(session.freshness()));
        }
        return settings;
    }

    private static Tier tier(String value) {
        for (Tier tier : Tier.values()) {
            if (tier.sql().equalsIgnoreCase(value)) {
                return tier;
            }
        }
        throw new StreamhouseException(
                ErrorCode.INVALID_OPTION, "tier = '" + value + "' is not a tier", "The tiers are hot, warm and cold.");
    }
}
