package io.streamhouse.sql;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.sql.syntax.Script;
import io.streamhouse.sql.syntax.Setting;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A session's settings as text, the form in which users give them and clients keep them. */
public final class Settings {
    private static final int LONGEST_VALUE = 256;

    private Settings() {}

    /** The session with one setting changed, or with null, reset. */
    public static Session with(Session session, Setting setting, @Nullable String value) {
        if (value != null
                && (value.isEmpty()
                        || (value.length() > LONGEST_VALUE && setting != Setting.SEEN)
                        || Script.mayHoldSecret(value))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "That is not a value for " + setting.sql(),
                    "Write SET schema = 'shop', SET tier = 'warm' or SET freshness = '30s'.");
        }
        return switch (setting) {
            case SCHEMA -> session.withSchema(value);
            case TIER -> session.withTier(value == null ? null : tier(value));
            case FRESHNESS -> session.withFreshness(value == null ? null : Durations.parse("freshness", value));
            case WORKSPACE -> value == null ? session : session.withWorkspace(value);
            case MOMENT -> session.withMoment(value);
            case SEEN -> session.withSeen(value == null ? Map.of() : seen(value));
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
        if (session.moment() != null) {
            settings.put(Setting.MOMENT.sql(), session.moment());
        }
        if (!session.seen().isEmpty()) {
            settings.put(
                    Setting.SEEN.sql(),
                    session.seen().entrySet().stream()
                            .map(each -> each.getKey() + "=" + each.getValue())
                            .collect(Collectors.joining(",")));
        }
        return settings;
    }

    private static Map<Long, Long> seen(String value) {
        Map<Long, Long> seen = new HashMap<>();
        for (String pair : value.split(",", -1)) {
            if (!pair.matches("\\d{1,18}=\\d{1,18}")) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "That is not a value for seen",
                        "Send it back as the server gave it, or leave it out.");
            }
            seen.put(
                    Long.valueOf(pair.substring(0, pair.indexOf('='))),
                    Long.valueOf(pair.substring(pair.indexOf('=') + 1)));
        }
        return seen;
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
