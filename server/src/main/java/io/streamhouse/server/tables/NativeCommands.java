package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Command;

/** Runs the commands that concern native schemas and tables, and passes the others on. */
public final class NativeCommands implements CommandRunner {
    private final Catalog catalog;
    private final NativeTables tables;
    private final CommandRunner others;

    public NativeCommands(Catalog catalog, NativeTables tables, CommandRunner others) {
        this.catalog = catalog;
        this.tables = tables;
        this.others = others;
    }

    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        if (command instanceof Command.WriteTable write) {
            return new NativeStatement(catalog, tables, session, cancellation).run(write.write());
        }
        if (command instanceof Command.AlterTableSet alter && isNative(session, alter.table())) {
            return new NativeStatement(catalog, tables, session, cancellation).setOptions(alter);
        }
        if (needsASource(session, command)) {
            throw new StreamhouseException(
                    command instanceof Command.CreateSource ? ErrorCode.ALREADY_EXISTS : ErrorCode.INVALID_REQUEST,
                    "That name belongs to native tables, which have no source",
                    "Native tables have ALTER TABLE, DROP TABLE, DROP SCHEMA and SYNC.");
        }
        return others.run(session, command, cancellation);
    }

    /** Whether the command would take a native schema, which the catalog keeps as a source, for a real one. */
    private boolean needsASource(Session session, Command command) {
        if (command instanceof Command.ResyncTable resync) {
            return isNative(session, resync.table());
        }
        if (command instanceof Command.VerifyTable verify) {
            return isNative(session, verify.table());
        }
        return command instanceof Command.OfSource ofSource
                && catalog.sources()
                        .find(session.principal(), ofSource.name())
                        .filter(SourceRecord::isNative)
                        .isPresent();
    }

    private boolean isNative(Session session, TableReference reference) {
        Table table = catalog.reads().table(session, reference);
        SourceRecord source = catalog.store().image().sources().get(table.sourceId());
        return source != null && source.isNative();
    }
}
