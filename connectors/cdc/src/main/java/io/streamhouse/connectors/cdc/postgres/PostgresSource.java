package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.Checklist;
import io.streamhouse.connectors.cdc.Connector;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresErrors;
import io.streamhouse.connectors.cdc.postgres.connection.PostgresUrl;
import io.streamhouse.connectors.cdc.postgres.shape.Shapes;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.connectors.cdc.postgres.verify.PostgresTableReader;
import io.streamhouse.connectors.cdc.verify.TableReader;
import io.streamhouse.storage.hot.HotStore;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** What the server itself does with a Postgres source: checks it first, watches its slot, and cleans up after it. */
public final class PostgresSource implements Connector {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final int LONGEST_NAME_PART = 30;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Egress egress;

    public PostgresSource(Egress egress) {
        this.egress = egress;
    }

    @Override
    public Ingest ingest(IngestCatalog catalog, HotStore hot, long sourceId, Path scratch) {
        return new PostgresIngest(catalog, hot, sourceId, scratch, egress);
    }

    @Override
    public Checked check(
            String name, String urlText, List<TableReference> tables, Map<String, String> options, Checklist checks) {
        PostgresUrl url = PostgresUrl.parse(urlText, egress);
        String part = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
        String handle = "streamhouse_" + part.substring(0, Math.min(part.length(), LONGEST_NAME_PART)) + "_"
                + HexFormat.of().toHexDigits(RANDOM.nextInt());
        checks.begin("The user can connect");
        try (Link link = Link.open(url, PATIENCE)) {
            SourceChecks.requireUsable(link, url, checks);
            SourceChecks.requireRoom(link, url, checks);
            checks.begin("The user can connect to replicate");
            // The server may let ordinary connections in and not those that replicate.
            Link.openReplication(url, PATIENCE).close();
            checks.begin("The tables exist, and the user may publish them");
            SourceSpec whole = new SourceSpec(name, SourceKind.POSTGRES, urlText, List.of(), handle, options);
            List<TableShape> all = Shapes.selected(link, whole);
            List<TableShape> wanted = tables.isEmpty()
                    ? all
                    : tables.stream()
                            .map(reference -> find(all, reference, url))
                            .distinct()
                            .toList();
            requireAnyAllowed(link, wanted, url);
            wanted.forEach(shape -> Optional.ofNullable(shape.refusal())
                    .ifPresent(reason -> checks.warn(shape.name() + " would be refused", reason)));
            SourceSpec spec = tables.isEmpty()
                    ? whole
                    : whole.withTables(wanted.stream().map(TableShape::name).toList());
            return new Checked(
                    spec,
                    url.toString(),
                    wanted.stream()
                            .map(shape -> spec.localName(shape.name()).schema())
                            .collect(Collectors.toSet()));
        } catch (SQLException e) {
            throw PostgresErrors.explain(url, e);
        }
    }

    @Override
    public String checkUrl(String urlText) {
        PostgresUrl url = PostgresUrl.parse(urlText, egress);
        try (Link link = Link.open(url, PATIENCE)) {
            SourceChecks.requireUsable(link, url, Checklist.strict());
            return url.toString();
        } catch (SQLException e) {
            throw PostgresErrors.explain(url, e);
        }
    }

    private static TableShape find(List<TableShape> all, TableReference reference, PostgresUrl url) {
        TableName asked = new TableName(Objects.requireNonNullElse(reference.schema(), "public"), reference.table());
        List<TableShape> alike = all.stream()
                .filter(shape -> shape.name().toString().equalsIgnoreCase(asked.toString()))
                .toList();
        return alike.stream()
                .filter(shape -> alike.size() == 1 || shape.name().equals(asked))
                .findAny()
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.TABLE_NOT_FOUND,
                        "Database " + url.database() + " has no table " + asked,
                        Spelling.suggest(
                                asked.toString(),
                                all.stream()
                                        .map(shape -> shape.name().toString())
                                        .toList(),
                                "Name ordinary or partitioned tables, not views or single partitions.")));
    }

    /** A user who may take none of the tables has a fault of privileges, which is better said once than for each table. */
    private static void requireAnyAllowed(Link link, List<TableShape> tables, PostgresUrl url) throws SQLException {
        long[] oids = tables.stream().mapToLong(TableShape::oid).toArray();
        if (oids.length > 0 && !link.finds("""
                SELECT FROM pg_class WHERE oid = ANY (CAST(? AS bigint[])::oid[])
                AND pg_has_role(relowner, 'USAGE') AND has_table_privilege(oid, 'SELECT')""", (Object) oids)) {
            String owner = link.query(
                            "SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = CAST(? AS bigint)::oid",
                            row -> row.getString(1),
                            oids[0])
                    .get(0);
            throw new StreamhouseException(
                    ErrorCode.SOURCE_MISCONFIGURED,
                    "User " + url.user() + " owns none of the tables in database " + url.database()
                            + ", and only an owner may publish a table",
                    "Run GRANT " + Link.quote(owner) + " TO " + Link.quote(url.user()) + ", or connect as " + owner
                            + ".");
        }
    }

    @Override
    public Probe probe(SourceSpec source, Clock clock) {
        return withLink(source, link -> {
            Long retained = new Slot(link, source.handle()).retainedBytes().orElse(null);
            return new Probe(retained, link.clockAheadMicros(clock));
        });
    }

    @Override
    public TableReader tableReader(SourceSpec source, Supplier<Optional<String>> bookmark) {
        return new PostgresTableReader(source, egress.of(source));
    }

    @Override
    public void releaseLog(SourceSpec source) {
        withLink(source, link -> {
            new Slot(link, source.handle()).drop();
            return true;
        });
    }

    @Override
    public void remove(SourceSpec source) {
        try {
            withLink(source, link -> {
                new Slot(link, source.handle()).drop();
                new Publication(link, source.handle()).drop();
                return true;
            });
        } catch (StreamhouseException e) {
            // A database takes its slots and publications with it.
            if (!(e.getCause() instanceof SQLException cause
                    && PostgresErrors.state(cause).equals(PostgresErrors.NO_SUCH_DATABASE))) {
                throw e;
            }
        }
    }

    @Override
    public String removalScript(SourceSpec source) {
        return "SELECT pg_drop_replication_slot('%1$s'); DROP PUBLICATION %1$s".formatted(source.handle());
    }

    private interface Task<T> {
        T run(Link link) throws SQLException;
    }

    private <T> T withLink(SourceSpec source, Task<T> task) {
        PostgresUrl url = PostgresUrl.parse(source.url(), egress.of(source));
        try (Link link = Link.open(url, PATIENCE)) {
            return task.run(link);
        } catch (SQLException e) {
            throw PostgresErrors.explain(url, e);
        }
    }
}
