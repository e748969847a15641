package io.streamhouse.catalog.service;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Locations;
import io.streamhouse.catalog.Sizes;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.history.HistoryOptions;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.MetricColumns;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.Tier;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The options of a source or a table, parsed.
 *
 * @param maxRetainedBytes how much of its log a source that is not being read may be made to keep
 */
public record Options(Slas slas, LakeLayout layout, long maxRetainedBytes) {
    private static final String MAX_RETAINED_LOG = "max_retained_log";
    private static final String COPY_RATE = "copy_rate";
    private static final List<String> NAMES = List.of(
            "lake",
            "hot",
            "warm",
            "cold",
            "deletion_vectors",
            "partition_by",
            "cold_location",
            HistoryOptions.HISTORY,
            HistoryOptions.EVENT_TIME,
            COPY_RATE,
            MAX_RETAINED_LOG);
    private static final Duration TIGHTEST_SLA = Duration.ofMillis(100);
    /** The hot log must outlast the warm tier's lag by a wide margin. */
    private static final Duration LOOSEST_WARM_SLA = Duration.ofDays(1);

    private static final Pattern PARTITION = Pattern.compile("(?i)(year|month|day)\\s*\\(\\s*(.+?)\\s*\\)");

    /** Options as a statement gave them, over those already set. The value {@code default} unsets one. */
    static Map<String, String> merge(Map<String, String> present, Map<String, String> given) {
        Map<String, String> merged = new HashMap<>(present);
        given.forEach((spelt, value) -> {
            String name = spelt.toLowerCase(Locale.ROOT);
            if (!NAMES.contains(name) && !MetricColumns.OPTIONS.contains(name)) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "There is no option " + spelt,
                        Spelling.suggest(
                                name,
                                name.startsWith("metric") ? MetricColumns.OPTIONS : NAMES,
                                "The options are " + String.join(", ", NAMES) + ", and for a metrics table "
                                        + String.join(", ", MetricColumns.OPTIONS) + "."));
            }
            merged.compute(name, (key, old) -> value.equalsIgnoreCase("default") ? null : value);
        });
        return merged;
    }

    /** The options of one statement, taken alone. */
    public static Options ofStatement(Map<String, String> given) {
        return ofSource(merge(Map.of(), given));
    }

    public static Options ofSource(Map<String, String> options) {
        Slas slas = new Slas(sla(options, Tier.HOT), sla(options, Tier.WARM), sla(options, Tier.COLD));
        if (slas.warm().compareTo(LOOSEST_WARM_SLA) > 0) {
            throw invalid(
                    "warm",
                    options,
                    "is longer than a day",
                    "The hot log has to keep all that the lake lacks; choose '1d' or less.");
        }
        copyRate(options);
        HistoryOptions.retention(options);
        LakeFormat format =
                LakeFormat.valueOf(oneOf(options, "lake", "iceberg", "paimon").toUpperCase(Locale.ROOT));
        boolean vectors =
                oneOf(options, "deletion_vectors", "false", "true").equals("true") && format == LakeFormat.ICEBERG;
        return new Options(
                slas,
                new LakeLayout(format, vectors, partitioning(options), coldLocation(options)),
                Sizes.parse(MAX_RETAINED_LOG, options.getOrDefault(MAX_RETAINED_LOG, "10GB")));
    }

    static void requireNoMetrics(Map<String, String> source) {
        for (String name : MetricColumns.OPTIONS) {
            if (source.containsKey(name)) {
                throw invalid(name, source, "is an option of a table, not of a source", "Use ALTER TABLE ... SET.");
            }
        }
    }

    static Options ofTable(Map<String, String> source, Map<String, String> own) {
        for (String name : List.of(COPY_RATE, MAX_RETAINED_LOG)) {
            if (own.containsKey(name)) {
                throw invalid(name, own, "is an option of a source, not of a table", "Use ALTER SOURCE ... SET.");
            }
        }
        Map<String, String> both = new HashMap<>(source);
        both.putAll(own);
        return ofSource(both);
    }

    /** Rows a second, or 0 for no limit. */
    static long copyRate(Map<String, String> options) {
        String text = options.getOrDefault(COPY_RATE, "0").strip();
        if (options.containsKey(COPY_RATE) && !text.matches("[1-9]\\d{0,8}")) {
            throw invalid(
                    COPY_RATE,
                    options,
                    "is not a number of rows a second",
                    "Write one such as '20000', or 'default' for no limit.");
        }
        return Long.parseLong(text);
    }

    private static Duration sla(Map<String, String> options, Tier tier) {
        String text = options.get(tier.sql());
        Duration sla = text == null ? Slas.DEFAULT.of(tier) : Durations.parse(tier.sql(), text);
        if (sla.compareTo(TIGHTEST_SLA) < 0) {
            throw invalid(tier.sql(), options, "is tighter than can be kept", "Choose '100ms' or more.");
        }
        return sla;
    }

    /** The first choice is the default. */
    private static String oneOf(Map<String, String> options, String name, String... choices) {
        String value = options.getOrDefault(name, choices[0]).strip().toLowerCase(Locale.ROOT);
        if (!List.of(choices).contains(value)) {
            throw invalid(name, options, "is not known", "Choose '" + String.join("' or '", choices) + "'.");
        }
        return value;
    }

    private static @Nullable Partitioning partitioning(Map<String, String> options) {
        String text = options.getOrDefault("partition_by", "").strip();
        Matcher call = PARTITION.matcher(text);
        if (call.matches()) {
            return new Partitioning(
                    Partitioning.Transform.valueOf(call.group(1).toUpperCase(Locale.ROOT)), call.group(2));
        }
        return text.isEmpty() ? null : new Partitioning(Partitioning.Transform.IDENTITY, text);
    }

    private static @Nullable String coldLocation(Map<String, String> options) {
        String text = options.getOrDefault("cold_location", "").strip();
        return text.isEmpty() ? null : Locations.parse("cold_location", text);
    }

    private static StreamhouseException invalid(String name, Map<String, String> options, String fault, String hint) {
        return new StreamhouseException(
                ErrorCode.INVALID_OPTION, name + " = '" + options.get(name) + "' " + fault, hint);
    }
}
