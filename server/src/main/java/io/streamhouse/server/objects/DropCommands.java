package io.streamhouse.server.objects;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Dependencies;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.server.tables.KeptTables;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Write;
import io.streamhouse.sql.write.Definitions;
import java.util.Optional;
import java.util.Set;

/** Drops objects, and does what CASCADE asks before it passes any other DROP on. Without it, the catalog refuses. */
public final class DropCommands implements CommandRunner {
    private final Catalog catalog;
    private final ContinuousObjects objects;
    private final KeptTables tables;
    private final CommandRunner others;

    public DropCommands(Catalog catalog, ContinuousObjects objects, KeptTables tables, CommandRunner others) {
        this.catalog = catalog;
        this.objects = objects;
        this.tables = tables;
        this.others = others;
    }

    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        if (command instanceof Command.DropObject drop) {
            objects.drop(
                    session,
                    ContinuousObject.Kind.valueOf(drop.kind()),
                    drop.name().schema(),
                    drop.name().table(),
                    drop.ifExists(),
                    drop.cascade(),
                    cancellation);
            return Result.empty();
        }
        if (command instanceof Command.DropSource drop && drop.cascade()) {
            clear(source(session, drop.name()).filter(source -> !source.isNative()), cancellation);
        } else if (command instanceof Command.WriteTable write) {
            prepare(session, write.write(), cancellation);
        } else if (command instanceof Command.AlterTableSet alter
                && !alter.options().containsKey(Definitions.VERSION)) {
            return others.run(asKeeper(session, alter.table()), command, cancellation);
        } else if (command instanceof Command.Erase erase) {
            catalog.objects()
                    .requireWritable(session.principal(), catalog.reads().table(session, erase.table()));
        }
        return others.run(session, command, cancellation);
    }

    /** The options of a table that a job keeps are the user's to set, though its rows are not. */
    private Session asKeeper(Session session, TableReference reference) {
        Principal user = session.principal();
        return image().keeper(catalog.reads().table(session, reference).id())
                .map(keeper -> Session.of(new Principal(user.name(), user.workspace(), keeper.id()))
                        .withSchema(session.schema()))
                .orElse(session);
    }

    private void prepare(Session session, Write write, Cancellation cancellation) {
        if (write instanceof Write.DropSchema drop && drop.cascade()) {
            clear(source(session, drop.name()).filter(SourceRecord::isNative), cancellation);
        } else if (write instanceof Write.DropTable drop) {
            clear(session, drop.table(), drop.cascade(), cancellation);
        } else if (write instanceof Write.RenameTable
                || write instanceof Write.RenameColumn
                || write instanceof Write.DropColumn
                || write instanceof Write.SetType) {
            tables.find(session, ((Write.OfTable) write).table())
                    .ifPresent(table ->
                            Dependencies.requireUnread(image(), table.id(), table.name() + " cannot be altered so"));
        }
    }

    private Optional<SourceRecord> source(Session session, String name) {
        return catalog.sources().find(session.principal(), name);
    }

    private void clear(Optional<SourceRecord> source, Cancellation cancellation) {
        source.ifPresent(
                found -> objects.clear(Dependencies.contents(image(), found), found.name(), true, cancellation));
    }

    private void clear(Session session, TableReference reference, boolean cascade, Cancellation cancellation) {
        Table table = tables.find(session, reference).orElse(null);
        if (table == null) {
            return;
        }
        if (image().keeper(table.id())
                .filter(keeper -> keeper.kind() == ContinuousObject.Kind.MATERIALIZED_VIEW)
                .isPresent()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    table.name() + " is a materialized view",
                    "Write DROP MATERIALIZED VIEW " + table.name() + ".");
        }
        objects.clear(Set.of(table.id()), table.name().toString(), cascade, cancellation);
    }

    private Image image() {
        return catalog.store().image();
    }
}
