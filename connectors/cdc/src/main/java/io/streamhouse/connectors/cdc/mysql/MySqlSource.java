package io.streamhouse.connectors.cdc.mysql;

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
import io.streamhouse.connectors.cdc.mysql.connection.MySqlErrors;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlUrl;
import io.streamhouse.connectors.cdc.mysql.log.BinaryLog;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShapes;
import io.streamhouse.connectors.cdc.verify.TableReader;
import io.streamhouse.storage.hot.HotStore;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What the server itself does with a MySQL source. Streamhouse creates nothing there, so there is nothing to remove. */
public final class MySqlSource implements Connector {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final String CASCADES = "cascades";
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Egress egress;

    public MySqlSource(Egress egress) {
        this.egress = egress;
    }

    /** The {@code server_id} under which the source reads the log. */
    static long replicaId(SourceSpec source) {
        return Long.parseLong(source.handle());
    }

    static boolean copiesAfterCascades(SourceSpec source) {
        return !"ignore".equalsIgnoreCase(source.options().get(CASCADES));
    }

    @Override
    public Set<String> options() {
        return Set.of(CASCADES);
    }

    /** The source has no other option, so the changes are all of them. */
    @Override
    public Map<String, String> alterOptions(SourceSpec source, Map<String, String> changes) {
        requireKnown(changes);
        return changes;
    }

    private static void requireKnown(Map<String, String> options) {
        String value = options.getOrDefault(CASCADES, "copy");
        if (Stream.of("copy", "ignore", "default").noneMatch(value::equalsIgnoreCase)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "The option cascades cannot be '" + value + "'",
                    "Choose 'copy' or 'ignore'.");
        }
    }

    @Override
    public Ingest ingest(IngestCatalog catalog, HotStore hot, long sourceId, Path scratch) {
        return new MySqlIngest(catalog, hot, sourceId, scratch, egress);
    }

    @Override
    public Checked check(
            String name, String urlText, List<TableReference> tables, Map<String, String> options, Checklist checks) {
        MySqlUrl url = MySqlUrl.parse(urlText, egress);
        // Far from the small numbers that people give their replicas.
        long replicaId = (1L << 31) + RANDOM.nextInt(Integer.MAX_VALUE);
        SourceSpec whole =
                new SourceSpec(name, SourceKind.MYSQL, urlText, List.of(), Long.toString(replicaId), options);
        requireKnown(options);
        checks.begin("The user can connect");
        try (MySqlLink link = MySqlLink.open(url, PATIENCE)) {
            MySqlChecks.requireUsable(link, url, checks);
            checks.begin("The user can read the binary log");
            try (BinaryLog log = BinaryLog.open(url, replicaId, MySqlServer.endOfLog(link))) {
                log.awaitStart();
            }
            checks.begin("The tables exist, and the user may read them");
            List<MySqlShape> shapes = MySqlShapes.all(link, url.database());
            List<TableName> all = shapes.stream().map(MySqlShape::name).toList();
            SourceSpec spec = whole.withTables(tables.stream()
                    .map(reference -> find(all, reference, url))
                    .distinct()
                    .toList());
            return new Checked(
                    spec,
                    url.toString(),
                    Set.of(name),
                    Selection.of(spec, shapes).notices());
        } catch (SQLException e) {
            throw MySqlErrors.explain(url, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while checking " + url, e);
        }
    }

    private static TableName find(List<TableName> all, TableReference reference, MySqlUrl url) {
        TableName asked =
                new TableName(Objects.requireNonNullElse(reference.schema(), url.database()), reference.table());
        List<TableName> alike = all.stream()
                .filter(name -> name.toString().equalsIgnoreCase(asked.toString()))
                .toList();
        return alike.stream()
                .filter(name -> alike.size() == 1 || name.equals(asked))
                .findAny()
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.TABLE_NOT_FOUND,
                        "Database " + url.database() + " has no table " + asked + " that user " + url.user()
                                + " may read",
                        Spelling.suggest(
                                asked.table(),
                                all.stream().map(TableName::table).toList(),
                                "Name tables of the URL's database, not views.")));
    }

    @Override
    public String checkUrl(String urlText) {
        MySqlUrl url = MySqlUrl.parse(urlText, egress);
        try (MySqlLink link = MySqlLink.open(url, PATIENCE)) {
            MySqlChecks.requireUsable(link, url, Checklist.strict());
            return url.toString();
        } catch (SQLException e) {
            throw MySqlErrors.explain(url, e);
        }
    }

    @Override
    public TableReader tableReader(SourceSpec source, Supplier<Optional<String>> bookmark) {
        return new MySqlTableReader(source, bookmark, egress.of(source));
    }

    @Override
    public Probe probe(SourceSpec source, Clock clock) {
        MySqlUrl url = MySqlUrl.parse(source.url(), egress.of(source));
        try (MySqlLink link = MySqlLink.open(url, PATIENCE)) {
            return new Probe(null, link.clockAheadMicros(clock));
        } catch (SQLException e) {
            throw MySqlErrors.explain(url, e);
        }
    }
}
