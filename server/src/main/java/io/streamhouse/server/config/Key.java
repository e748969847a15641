package io.streamhouse.server.config;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every key of the configuration. The table in docs/configuration.md is made from these. */
public enum Key {
    WAREHOUSE(
            "warehouse",
            "`warehouse` in the data directory",
            "Where lake tables live: an absolute path or `s3://bucket/prefix`."),
    SECRET_KEY_FILE(
            "secret_key_file",
            "`secret.key` in the data directory",
            "The key that [encrypts passwords](security.md#secrets-at-rest) in the catalog. It is made if there is none, except with `catalog.url`."),
    S3_ENDPOINT("s3.endpoint", "Amazon's", "Another S3 server. It must support conditional writes (`If-None-Match`)."),
    S3_REGION(
            "s3.region",
            "`us-east-1`, or what the AWS SDK finds when there are no keys and no endpoint",
            "The region of the buckets."),
    S3_PATH_STYLE("s3.path_style", "`true` with an endpoint", "Puts the bucket in the path and not in the host name."),
    S3_ACCESS_KEY("s3.access_key", "what the AWS SDK finds", "The id of the key for S3."),
    S3_SECRET_KEY("s3.secret_key", "what the AWS SDK finds", "Its secret."),
    CACHE_SIZE(
            "cache.size",
            "`10GB`",
            "Local copies of lake files that are on S3 or in a cold location. One query's files must fit."),
    HOT_RETENTION(
            "hot.retention",
            "`1h`",
            "How long a change stays in the hot log after the lake has it. Never less than the query time limit."),
    QUERY_TIME_LIMIT("query.time_limit", "`5m`", "From the request to the last row."),
    QUERY_MEMORY_LIMIT("query.memory_limit", "`2GB`", "For all queries together, outside the Java heap."),
    QUERY_SPILL_LIMIT("query.spill_limit", "`20GB`", "Scratch disk for what does not fit that memory."),
    QUERY_MIRROR_LIMIT(
            "query.mirror_limit",
            "`2GB`",
            "Scratch disk for [mirrors](architecture.md#mirrors) of tables that are scanned often."),
    QUERY_SAMPLE_LIMIT(
            "query.sample_limit", "`20000000`", "Samples that one [PromQL](promql.md#limits) query may hold."),
    QUERY_CONCURRENCY("query.concurrency", "`8`", "Queries that run at once; more wait their turn."),
    POSTGRES_CONNECTIONS(
            "postgres.connections",
            "`100`",
            "How many clients the [Postgres port](postgres-protocol.md) serves at once."),
    LISTEN_ADDRESS(
            "listen.address",
            "`127.0.0.1`",
            "The IP address of the HTTP, Postgres, Flight and Redis ports; `0.0.0.0` is all. Beyond loopback it needs [TLS](network.md#listening-and-tls)."),
    LISTEN_ALLOW_PLAINTEXT("listen.allow_plaintext", "`false`", "Allows an address beyond loopback without TLS."),
    TLS_CERTIFICATE("tls.certificate", "no TLS", "A chain of certificates in PEM, for those four ports."),
    TLS_PRIVATE_KEY("tls.private_key", "no TLS", "Its unencrypted key in PKCS #8, in PEM."),
    EGRESS_ALLOW(
            "egress.allow",
            "none",
            "The [hosts that sources and sinks may reach](network.md#outgoing-connections), unless an administrator gave the URL."),
    WEBHOOK_ALLOW("webhook.allow", "none", "The [hosts that webhooks may go to](reflexes.md#the-allow-list)."),
    TIERING_WRITERS("tiering.writers", "`3`", "Threads that commit to the lake."),
    MAINTENANCE_BUDGET_PERCENT(
            "maintenance.budget_percent",
            "`50`",
            "The share of one core that small compactions may take over time, and likewise large ones."),
    MAINTENANCE_SNAPSHOT_GRACE(
            "maintenance.snapshot_grace",
            "`5m`",
            "How long a replaced snapshot stays for engines that read the lake by themselves."),
    MAINTENANCE_MAX_SNAPSHOTS("maintenance.max_snapshots", "`60`", "How many such snapshots stay at most."),
    MAINTENANCE_ORPHAN_INTERVAL(
            "maintenance.orphan_interval",
            "`30m`",
            "How often a changed table is searched for files that nothing names."),
    RESTORE_LABEL(
            "restore.label",
            "none",
            "Any new text tells the server that its data was [set back](operations.md#after-a-restore) by other means than `streamhouse restore`."),
    NODE_ADDRESS(
            "node.address",
            "the same as `node.bind`",
            "The host name or IP address by which the other [roles](cluster.md) reach this process."),
    NODE_BIND("node.bind", "`127.0.0.1`", "The IP address that the ports between roles listen on."),
    NODE_ID(
            "node.id",
            "the number that ends the first label of `node.address`",
            "A tablet server's number, which must stay with its data directory."),
    CATALOG_URL(
            "catalog.url",
            "SQLite in the data directory",
            "The catalog's database, as `postgresql://user@host:5432/database`."),
    CATALOG_PASSWORD("catalog.password", "none", "The password for `catalog.url`."),
    SERVER_URL(
            "server.url",
            "none",
            "Where jobs reach any of the servers, as `http://host:7486` or `https://host:7480`. Give several with commas between."),
    SERVER_CA_FILE(
            "server.ca_file",
            "those that Java trusts",
            "The authorities in PEM that jobs trust for an `https` address in `server.url`."),
    SERVER_LEASE(
            "server.lease",
            "`5s`",
            "How long the leading server may be silent before another takes over, from 1 s to 20 s."),
    ZOOKEEPER_SERVERS(
            "zookeeper.servers",
            "none",
            "Every ZooKeeper server as `host:port`, with commas between, in the same order for all roles. The port is 7490 if left out."),
    ZOOKEEPER_SESSION_TIMEOUT(
            "zookeeper.session_timeout",
            "`10s`",
            "How long a process may be silent before another takes over its work, from 4 s to 1 m."),
    FLUSS_SERVERS(
            "fluss.servers",
            "none",
            "Fluss's coordinator and tablet servers as `host:port`, with commas between. One that answers is enough."),
    FLUSS_REPLICAS(
            "fluss.replicas", "`3`", "How many tablet servers hold each hot table. With 3, any one can be lost."),
    FLUSS_REPLACE_AFTER(
            "fluss.replace_after",
            "`10m`",
            "How long a tablet server may be away before its tables are copied to others."),
    FLUSS_REMOTE_STORAGE(
            "fluss.remote_storage",
            "none",
            "Where Fluss keeps its snapshots: `s3://bucket/prefix`, or an absolute path that all its servers share."),
    FLUSS_USER("fluss.user", "`streamhouse`", "The user for SASL/PLAIN between Fluss and its clients."),
    FLUSS_PASSWORD("fluss.password", "none, and no SASL", "That user's password."),
    FLINK_URL(
            "flink.url",
            "the leader that ZooKeeper names",
            "The REST address of an external Flink, as `http://host:8081`."),
    FLINK_STORAGE(
            "flink.storage",
            "none",
            "Where Flink keeps checkpoints and what a new job manager needs: `s3://bucket/prefix`, or an absolute path that all share."),
    FLINK_SLOTS("flink.slots", "`64`", "How many tasks one task manager runs at once.");

    private final String text;
    private final String usual;
    private final String meaning;

    /** A default that is wholly in backquotes is the value itself; any other says in words what happens without one. */
    Key(String text, String usual, String meaning) {
        this.text = text;
        this.usual = usual;
        this.meaning = meaning;
    }

    /** The table of the manual, in Markdown. */
    public static String table() {
        return Stream.of(values())
                .map(key -> "| `" + key.text + "` | " + key.usual + " | " + key.meaning + " |\n")
                .collect(Collectors.joining("", "| Key | Default | Meaning |\n|---|---|---|\n", ""));
    }

    @Nullable
    String defaultValue() {
        return usual.matches("`[^`]+`") ? usual.substring(1, usual.length() - 1) : null;
    }

    /** Its name in the environment. */
    public String variable() {
        return "STREAMHOUSE_" + text.toUpperCase(Locale.ROOT).replace('.', '_');
    }

    /** Returns the value, or says that a role cannot run without this key. */
    public <T> T require(@Nullable T value) {
        if (value == null || (value instanceof List<?> list && list.isEmpty())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "This role needs the setting " + text,
                    "Set it in the file after --config, or as " + variable() + ". "
                            + meaning.replace("`", "").replaceAll("\\[(.*?)]\\(.*?\\)", "$1"));
        }
        return value;
    }

    @Override
    public String toString() {
        return text;
    }
}
