package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.syntax.Write;
import io.streamhouse.sql.write.Definitions;
import io.streamhouse.sql.write.NativeTable;
import io.streamhouse.sql.write.StreamDefinitions;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the statements in which a stream differs from a table. The caller holds the stream's name. */
record StreamStatement(Catalog catalog, NativeTables tables, Session session, Cancellation cancellation) {
    /** Each has a RocksDB and a lake table. */
    private static final int MOST_STREAMS = 500;

    boolean isStream(TableReference reference) {
        Generation generation = tables.names().require(session, reference).generation();
        return generation != null && generation.schema().isStream();
    }

    /** With a key, that names it in Redis, and its schema is made if need be. */
    void create(Write.CreateStream create, @Nullable String redisKey) {
        TableName name = tables.names().newName(session, create.table(), redisKey != null);
        Definitions.requireTableName(name.table());
        Optional<Table> present = tables.names().find(session, create.table());
        if (present.isPresent()) {
            if (create.ifNotExists()) {
                return;
            }
            throw SchemaWriter.taken(present.get().name());
        }
        long streams = catalog.store().image().tables().values().stream()
                .map(record -> record.table().generation())
                .filter(generation -> generation != null && generation.schema().isStream())
                .count();
        if (streams >= MOST_STREAMS) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "There are " + MOST_STREAMS + " streams already, which is the limit",
                    "Drop one, or keep many kinds of entries in one stream, with a field that tells them apart.");
        }
        Map<String, String> ofTiers = StreamDefinitions.ofTiers(create.options());
        NativeTable stream = StreamDefinitions.create(name, create.columns(), create.options(), redisKey);
        Definitions.requireDefaults(stream, tables.queries(session, cancellation));
        tables.create(session, stream, ofTiers, cancellation, changes -> {});
    }

    void setOptions(Target target, Map<String, String> options) {
        if (options.containsKey(Definitions.EVENT_TIME)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "A stream's event_time is fixed when it is created",
                    "Create another stream, and copy the entries with INSERT ... SELECT.");
        }
        Map<String, String> ofTiers = StreamDefinitions.ofTiers(options);
        NativeTable next = StreamDefinitions.with(target.definition(), options);
        tables.checkOptions(ofTiers);
        catalog.sources().setOptions(target.table(), ofTiers);
        target.writer().redefine(target.table(), next, cancellation);
        // Finding it trims it by its new options.
        on(target, log -> {});
    }

    /** Its ids go on from the last. */
    void truncate(Target target) {
        on(target, log -> log.trimBefore(log.end()));
    }

    private void on(Target target, Consumer<StreamLog> work) {
        target.writer()
                .onStreams(
                        streams -> Optional.ofNullable(
                                        streams.find(target.table().id()))
                                .ifPresent(work),
                        cancellation);
    }
}
