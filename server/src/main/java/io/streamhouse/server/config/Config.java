package io.streamhouse.server.config;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Locations;
import io.streamhouse.catalog.Sizes;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.reflexes.Webhooks;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.storage.file.S3Settings;
import io.streamhouse.tiering.TieringSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The server's settings, parsed once. The keys are public surface.
 *
 * @param warehouse an absolute path or an {@code s3://} prefix; null means a folder of the data directory
 * @param hotRetention how long a change stays in the hot log after it has reached the lake
 * @param secretKeyFile null means a file of the data directory
 */
public record Config(
        @Nullable String warehouse,
        @Nullable Path secretKeyFile,
        S3Settings s3,
        long cacheBytes,
        Duration hotRetention,
        SqlLimits queries,
        TieringSettings tiering,
        int postgresConnections,
        Listening listening,
        Egress egress,
        Webhooks webhooks) {
    static final List<String> KEYS = List.of(
            "warehouse",
            "secret_key_file",
            "s3.endpoint",
            "s3.region",
            "s3.path_style",
            "s3.access_key",
            "s3.secret_key",
            "cache.size",
            "hot.retention",
            "query.time_limit",
            "query.memory_limit",
            "query.mirror_limit",
            "query.spill_limit",
            "query.concurrency",
            "postgres.connections",
            "listen.address",
            "listen.allow_plaintext",
            "tls.certificate",
            "tls.private_key",
            Egress.KEY,
            Webhooks.KEY,
            "tiering.writers",
            "maintenance.budget_percent",
            "maintenance.snapshot_grace",
            "maintenance.max_snapshots",
            "maintenance.orphan_interval");

    public static Config load(@Nullable Path file, Map<String, String> environment) {
        Values values = new Values(ConfigFile.read(file, environment, KEYS));
        SqlLimits limits = SqlLimits.DEFAULT;
        SqlLimits queries = limits.withQueryTime(values.duration("query.time_limit", limits.queryTime()))
                .withSpace(
                        values.size("query.memory_limit", limits.memoryBytes()),
                        values.size("query.spill_limit", limits.spillBytes()))
                .withMirrors(values.size("query.mirror_limit", limits.mirrorBytes()))
                .withConcurrency(
                        values.number("query.concurrency", limits.runningQueries(), 1, limits.openRequests()),
                        limits.openRequests());
        TieringSettings usual = TieringSettings.DEFAULT;
        TieringSettings tiering = new TieringSettings(
                values.number("tiering.writers", usual.writers(), 2, 64),
                usual.collapseMemoryBytes(),
                values.number("maintenance.budget_percent", (int) (usual.maintenanceShare() * 100), 1, 100) / 100.0,
                values.duration("maintenance.snapshot_grace", usual.snapshotGrace()),
                values.number("maintenance.max_snapshots", usual.maxSnapshots(), 1, 10_000),
                values.duration("maintenance.orphan_interval", usual.orphanInterval()));
        Duration retention = values.duration("hot.retention", Duration.ofHours(1));
        return new Config(
                warehouse(values.text().get("warehouse")),
                values.path("secret_key_file"),
                s3(values.text()),
                values.size("cache.size", 10L << 30),
                // A running query may still need the log from the snapshot that it started on.
                retention.compareTo(queries.queryTime()) < 0 ? queries.queryTime() : retention,
                queries,
                tiering,
                values.number("postgres.connections", 100, 1, 1_000),
                Listening.of(
                        values.text().get("listen.address"),
                        values.path("tls.certificate"),
                        values.path("tls.private_key"),
                        values.flag("listen.allow_plaintext", false)),
                Egress.guarded(values.text().getOrDefault(Egress.KEY, "")),
                Webhooks.parse(values.text().getOrDefault(Webhooks.KEY, "")));
    }

    private static @Nullable String warehouse(@Nullable String text) {
        return text == null ? null : Locations.parse("warehouse", text);
    }

    private static S3Settings s3(Map<String, String> text) {
        String endpoint = text.get("s3.endpoint");
        return new S3Settings(
                endpoint,
                text.get("s3.region"),
                new Values(text).flag("s3.path_style", endpoint != null),
                text.get("s3.access_key"),
                text.get("s3.secret_key"));
    }

    private record Values(Map<String, String> text) {
        Duration duration(String key, Duration otherwise) {
            String value = text.get(key);
            return value == null ? otherwise : Durations.parse(key, value);
        }

        @Nullable
        Path path(String key) {
            String value = text.get(key);
            return value == null ? null : Path.of(value);
        }

        boolean flag(String key, boolean otherwise) {
            String value = text.getOrDefault(key, Boolean.toString(otherwise));
            if (!value.matches("(?i)true|false")) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        key + " = '" + value + "' is not true or false",
                        "Correct it, or leave it out.");
            }
            return Boolean.parseBoolean(value);
        }

        long size(String key, long otherwise) {
            String value = text.get(key);
            return value == null ? otherwise : Sizes.parse(key, value);
        }

        int number(String key, int otherwise, int least, int most) {
            String value = text.getOrDefault(key, Integer.toString(otherwise));
            if (!value.matches("\\d{1,9}") || Integer.parseInt(value) < least || Integer.parseInt(value) > most) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        key + " = '" + value + "' is not a whole number from " + least + " to " + most,
                        "Correct it, or leave it out for the default of " + otherwise + ".");
            }
            return Integer.parseInt(value);
        }
    }
}
