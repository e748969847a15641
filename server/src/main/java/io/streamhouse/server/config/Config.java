package io.streamhouse.server.config;

import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.reflexes.Webhooks;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.storage.file.S3Settings;
import io.streamhouse.tiering.TieringSettings;
import java.nio.file.Path;
import java.time.Duration;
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
        Webhooks webhooks,
        @Nullable String restoreLabel,
        ClusterConfig cluster) {
    public static Config load(@Nullable Path file, Map<String, String> environment) {
        Values values = new Values(ConfigFile.read(file, environment));
        SqlLimits limits = SqlLimits.DEFAULT;
        SqlLimits queries = limits.withQueryTime(values.duration(Key.QUERY_TIME_LIMIT))
                .withSpace(values.size(Key.QUERY_MEMORY_LIMIT), values.size(Key.QUERY_SPILL_LIMIT))
                .withMirrors(values.size(Key.QUERY_MIRROR_LIMIT))
                .withSamples(values.number(Key.QUERY_SAMPLE_LIMIT, 1, 999_999_999))
                .withConcurrency(values.number(Key.QUERY_CONCURRENCY, 1, limits.openRequests()), limits.openRequests());
        TieringSettings tiering = new TieringSettings(
                values.number(Key.TIERING_WRITERS, 2, 64),
                TieringSettings.DEFAULT.collapseMemoryBytes(),
                values.number(Key.MAINTENANCE_BUDGET_PERCENT, 1, 100) / 100.0,
                values.duration(Key.MAINTENANCE_SNAPSHOT_GRACE),
                values.number(Key.MAINTENANCE_MAX_SNAPSHOTS, 1, 10_000),
                values.duration(Key.MAINTENANCE_ORPHAN_INTERVAL));
        Duration retention = values.duration(Key.HOT_RETENTION);
        return new Config(
                values.location(Key.WAREHOUSE),
                values.path(Key.SECRET_KEY_FILE),
                s3(values),
                values.size(Key.CACHE_SIZE),
                // A running query may still need the log from the snapshot that it started on.
                retention.compareTo(queries.queryTime()) < 0 ? queries.queryTime() : retention,
                queries,
                tiering,
                values.number(Key.POSTGRES_CONNECTIONS, 1, 1_000),
                Listening.of(
                        values.optional(Key.LISTEN_ADDRESS),
                        values.path(Key.TLS_CERTIFICATE),
                        values.path(Key.TLS_PRIVATE_KEY),
                        values.flag(Key.LISTEN_ALLOW_PLAINTEXT)),
                Egress.guarded(values.text(Key.EGRESS_ALLOW)),
                Webhooks.parse(values.text(Key.WEBHOOK_ALLOW)),
                values.optional(Key.RESTORE_LABEL),
                ClusterConfig.of(values));
    }

    private static S3Settings s3(Values values) {
        String endpoint = values.optional(Key.S3_ENDPOINT);
        return new S3Settings(
                endpoint,
                values.optional(Key.S3_REGION),
                values.optional(Key.S3_PATH_STYLE) == null ? endpoint != null : values.flag(Key.S3_PATH_STYLE),
                values.optional(Key.S3_ACCESS_KEY),
                values.optional(Key.S3_SECRET_KEY));
    }
}
