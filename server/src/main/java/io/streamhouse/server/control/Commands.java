package io.streamhouse.server.control;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Options;
import io.streamhouse.catalog.service.SourceRules;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.service.system.SystemTables;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.connectors.cdc.Checklist;
import io.streamhouse.connectors.cdc.Connector;
import io.streamhouse.connectors.cdc.Connectors;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the statements that change the catalog. Each validates, changes the catalog, and waits for the reconciler. */
public final class Commands implements CommandRunner {
    /** How long a statement waits for its change to take effect. The change stands either way. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final Duration CHECK_INTERVAL = Duration.ofMillis(20);
    private static final String URL_OPTION = "url";

    private final Catalog catalog;
    private final SourceRules sources;
    private final SourceAdmission admission;
    private final Reconciler reconciler;
    private final Verifier verifier;
    private final Egress egress;
    private final Consumer<String> checkLocation;

    /** Takes what throws unless files can be written at a cold location. */
    public Commands(
            Catalog catalog, Reconciler reconciler, Verifier verifier, Egress egress, Consumer<String> checkLocation) {
        this.egress = egress;
        this.verifier = verifier;
        this.catalog = catalog;
        this.reconciler = reconciler;
        this.checkLocation = checkLocation;
        sources = catalog.sources();
        admission = new SourceAdmission(sources, this::checkOptions);
    }

    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        Principal principal = session.principal();
        if (command instanceof Command.CreateSource create) {
            return create(principal, create, cancellation);
        }
        if (command instanceof Command.CheckSource check) {
            return Result.of(admission.list(
                    principal,
                    check.create(),
                    Connectors.of(check.create().kind(), egress.onlyIf(guardedUser(principal) != null))));
        }
        if (command instanceof Command.Sync sync) {
            return states(catalog.syncs().sync(principal, sync.source(), sync.tier(), cancellation::check));
        }
        if (command instanceof Command.ResyncTable resync) {
            return resync(session, resync, cancellation);
        }
        if (command instanceof Command.VerifySource verify) {
            return verifier.verifySource(principal, verify.name(), cancellation);
        }
        if (command instanceof Command.VerifyTable verify) {
            return verifier.verifyTable(principal, catalog.reads().table(session, verify.table()), cancellation);
        }
        if (command instanceof Command.DropSource drop) {
            drop(principal, drop, cancellation);
        } else if (command instanceof Command.PauseSource pause) {
            SourceRecord source = sources.setGoal(principal, pause.name(), SourceRecord.Goal.PAUSED);
            await(() -> reconciler.hasStopped(source), cancellation);
        } else if (command instanceof Command.ResumeSource resume) {
            sources.setGoal(principal, resume.name(), SourceRecord.Goal.RUNNING);
        } else if (command instanceof Command.AlterSourceSet alter) {
            alterSource(principal, alter);
        } else if (command instanceof Command.AlterTableSet alter) {
            Table table = catalog.reads().table(session, alter.table());
            checkOptions(alter.options());
            requireLakeKept(image().sourceOf(table), alter.options());
            sources.setOptions(table, alter.options());
        } else if (command instanceof Command.PauseTiering || command instanceof Command.ResumeTiering) {
            sources.pauseTiering(command instanceof Command.PauseTiering);
        } else {
            throw new IllegalArgumentException("no way to run " + command.getClass());
        }
        return Result.empty();
    }

    private Result create(Principal principal, Command.CreateSource create, Cancellation cancellation) {
        String user = guardedUser(principal);
        Connector connector = Connectors.of(create.kind(), egress.onlyIf(user != null));
        List<String> warnings = new ArrayList<>();
        SourceRecord source = sources.find(principal, create.name())
                .filter(any -> create.ifNotExists())
                .orElseGet(() -> {
                    SourceAdmission.Admitted admitted =
                            admission.admit(principal, create, connector, Checklist.strict());
                    Connector.Checked checked = admitted.checked();
                    cancellation.check();
                    warnings.addAll(checked.warnings());
                    return sources.create(
                            principal,
                            checked.spec().withUrl(create.url(), user),
                            checked.displayUrl(),
                            admitted.options(),
                            checked.schemas());
                });
        await(
                () -> image().cut(source.id()).cut().sequence() > 0
                        || !image().sources().containsKey(source.id())
                        || catalog.vitals().error(source.id()) != null,
                cancellation);
        String error = catalog.vitals().error(source.id());
        if (error != null && image().cut(source.id()).cut().sequence() == 0) {
            throw new StreamhouseException(
                    ErrorCode.SOURCE_FAILING,
                    "Source " + source.name() + " is created, but could not start: " + error,
                    "Streamhouse keeps trying; DROP SOURCE " + source.name() + " gives up.");
        }
        Rows rows = stateRows(
                image().tablesOf(source.id()).stream().map(TableRecord::table).toList());
        warnings.forEach(warning -> rows.add(source.name(), null, "warning", warning));
        return Result.of(rows.build());
    }

    private @Nullable String guardedUser(Principal principal) {
        return catalog.guard().rights(principal).isAdministrator() ? null : principal.name();
    }

    private void checkOptions(Map<String, String> options) {
        Optional.ofNullable(Options.ofStatement(options).layout().coldLocation())
                .ifPresent(checkLocation);
    }

    private void alterSource(Principal principal, Command.AlterSourceSet alter) {
        SourceRecord source = sources.get(principal, alter.name());
        String name = source.name();
        Map<String, String> options = new HashMap<>(alter.options());
        String url = options.remove(URL_OPTION);
        Map<String, String> own = new HashMap<>(options);
        own.keySet()
                .retainAll(
                        source.isNative()
                                ? Set.of()
                                : Connectors.of(source.spec().kind(), egress).options());
        options.keySet().removeAll(own.keySet());
        requireLakeKept(source, options);
        checkOptions(options);
        Map<String, String> altered = own.isEmpty()
                ? null
                : Connectors.of(source.spec().kind(), egress).alterOptions(source.spec(), own);
        if (url != null) {
            // The URL is replaced whole, so no secret of the old one goes to the new host.
            String user = guardedUser(principal);
            sources.setUrl(
                    principal,
                    name,
                    url,
                    user,
                    Connectors.of(source.spec().kind(), egress.onlyIf(user != null))
                            .checkUrl(url));
        }
        if (altered != null) {
            sources.setConnectorOptions(principal, name, altered);
        }
        sources.setOptions(principal, name, options);
    }

    /** Another layout means another lake table, filled from the source, and a topic may no longer have the rows. */
    private static void requireLakeKept(SourceRecord source, Map<String, String> options) {
        for (String name : List.of("lake", "deletion_vectors", "partition_by", "cold_location")) {
            if (source.spec().kind() == SourceKind.KAFKA && options.containsKey(name)) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "The option " + name + " is fixed when a Kafka source is created",
                        "The lake may have rows that the topic has deleted. Create another source with that option.");
            }
        }
    }

    private Result resync(Session session, Command.ResyncTable resync, Cancellation cancellation) {
        Table table = catalog.reads().table(session, resync.table());
        // A new copy may be just what mends a failing source, so the wait for it starts afresh.
        catalog.vitals().recover(table.sourceId());
        return states(catalog.syncs().recopy(session.principal(), table, cancellation::check));
    }

    private void drop(Principal principal, Command.DropSource drop, Cancellation cancellation) {
        if (drop.ifExists() && sources.find(principal, drop.name()).isEmpty()) {
            return;
        }
        SourceRecord source = sources.setGoal(principal, drop.name(), SourceRecord.Goal.DROPPED);
        await(
                () -> !image().sources().containsKey(source.id())
                        || catalog.vitals().error(source.id()) != null,
                cancellation);
        if (image().sources().containsKey(source.id())) {
            throw new StreamhouseException(
                    ErrorCode.SOURCE_UNREACHABLE,
                    "Source " + source.name() + " is dropped here, but its slot is still in the database: "
                            + Objects.requireNonNullElse(catalog.vitals().error(source.id()), "it has not answered"),
                    "Streamhouse keeps trying for a day. To do it yourself, run there: "
                            + Connectors.of(source.spec().kind(), egress).removalScript(source.spec()));
        }
    }

    private Image image() {
        return catalog.store().image();
    }

    private static void await(BooleanSupplier condition, Cancellation cancellation) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean() && System.nanoTime() - deadline < 0) {
            cancellation.sleep(CHECK_INTERVAL);
        }
    }

    private static Result states(List<Table> tables) {
        return Result.of(stateRows(tables).build());
    }

    private static Rows stateRows(List<Table> tables) {
        Rows rows = new Rows("schema_name, table_name, state, error");
        tables.stream()
                .sorted(SystemTables.BY_NAME)
                .forEach(table -> rows.add(table.name().schema(), table.name().table(), table.state(), table.error()));
        return rows;
    }
}
