package io.streamhouse.server.derived;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.store.ContinuousObject.Kind;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.objects.ContinuousObjects;
import io.streamhouse.server.objects.FlinkQueries;
import io.streamhouse.server.tables.KeptTables;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.continuous.FlinkText;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Dialect;
import io.streamhouse.sql.syntax.Write;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Creates derived streams and streaming tables, and passes other commands on. */
public record DeriveCommands(
        ContinuousObjects objects,
        KeptTables tables,
        FlinkQueries queries,
        Functions functions,
        InstantSource clock,
        CommandRunner others)
        implements CommandRunner {
    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        if (!(command instanceof Command.Derive statement)) {
            return others.run(session, command, cancellation);
        }
        if (!statement.ifNotExists() || tables.find(session, statement.name()).isEmpty()) {
            // Planning takes a while, so a name that cannot be had is refused first.
            tables.withFreeName(session, statement.name(), cancellation, name -> name);
            create(session, statement, cancellation);
        }
        return Result.empty();
    }

    private void create(Session session, Command.Derive statement, Cancellation cancellation) {
        Functions.Expansion expanded = functions.expand(session, statement.query(), Dialect.FLINK);
        FlinkQueries.requirePlain(expanded.text());
        QueryCheck check = check(
                session,
                statement,
                JobOptions.query(
                        statement, FlinkText.withBackticks(expanded.text()), session.schema(), clock.instant()),
                functions.inJars(expanded.ids()));
        Derivation derivation = check.derivation();
        Map<String, String> options = JobOptions.ofTarget(statement, derivation);
        Set<Long> reads = new HashSet<>(check.reads());
        reads.addAll(expanded.ids());
        objects.createWithTable(
                session,
                statement.name(),
                derivation.isStream() ? Kind.DERIVED_STREAM : Kind.STREAMING_TABLE,
                Derivation.FORMAT,
                derivation,
                reads,
                name -> {
                    TableReference table = new TableReference(name.schema(), name.table());
                    Write create = derivation.isStream()
                            ? new Write.CreateStream(table, false, check.columns(), options)
                            : new Write.CreateTable(table, false, check.columns(), derivation.key(), options, null);
                    others.run(session, new Command.WriteTable(create), cancellation)
                            .close();
                },
                cancellation);
    }

    /** A temporal join needs versions whose time has the type of the other side's, which only planning tells. */
    private QueryCheck check(
            Session session, Command.Derive statement, Derivation.Query query, List<Functions.JarFunction> jars) {
        Function<String, QueryCheck> joining = suffix -> queries.check(
                session,
                flink -> QueryCheck.of(
                        flink, statement, query.withText(FlinkText.joiningVersions(query.text(), suffix)), jars));
        try {
            return joining.apply("$versions_utc");
        } catch (StreamhouseException e) {
            if (e.getMessage().contains("Temporal Table Join requires same rowtime type")) {
                return joining.apply("$versions");
            }
            if (e.getMessage().contains("early-fire") || e.getMessage().contains("support EMIT strategy")) {
                throw new StreamhouseException(
                        ErrorCode.NOT_SUPPORTED,
                        "This window can only be emitted when it closes",
                        "Write EMIT ON WATERMARK. Open windows show for FROM TUMBLE(...) or HOP(...), without an offset or named arguments.",
                        e);
            }
            throw e;
        }
    }
}
