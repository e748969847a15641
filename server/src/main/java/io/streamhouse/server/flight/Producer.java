package io.streamhouse.server.flight;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightProducer.CallContext;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.Result;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.flight.sql.BasicFlightSqlProducer;
import org.apache.arrow.flight.sql.FlightSqlProducer.Schemas;
import org.apache.arrow.flight.sql.SqlInfoBuilder;
import org.apache.arrow.flight.sql.impl.FlightSql;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Flight SQL's calls. A ticket and a prepared statement's handle are the statement's own text, so there is nothing to keep or to leak. */
final class Producer extends BasicFlightSqlProducer {
    private static final SqlInfoBuilder INFO = new SqlInfoBuilder()
            .withFlightSqlServerName("Streamhouse")
            .withFlightSqlServerVersion(
                    Objects.requireNonNullElse(Producer.class.getPackage().getImplementationVersion(), "unknown"))
            .withFlightSqlServerReadOnly(false)
            .withFlightSqlServerSql(true)
            .withFlightSqlServerTransaction(FlightSql.SqlSupportedTransaction.SQL_SUPPORTED_TRANSACTION_NONE)
            .withSqlIdentifierQuoteChar("\"");

    private final Batches batches;
    private final BufferAllocator allocator;

    Producer(Batches batches, BufferAllocator allocator) {
        this.batches = batches;
        this.allocator = allocator;
    }

    @Override
    protected <T extends Message> List<FlightEndpoint> determineEndpoints(
            T request, FlightDescriptor descriptor, Schema schema) {
        return List.of(new FlightEndpoint(new Ticket(Any.pack(request).toByteArray())));
    }

    @Override
    public FlightInfo getFlightInfoStatement(
            FlightSql.CommandStatementQuery command, CallContext context, FlightDescriptor descriptor) {
        return info(
                FlightSql.TicketStatementQuery.newBuilder()
                        .setStatementHandle(command.getQueryBytes())
                        .build(),
                command.getQuery(),
                context,
                descriptor);
    }

    @Override
    public FlightInfo getFlightInfoPreparedStatement(
            FlightSql.CommandPreparedStatementQuery command, CallContext context, FlightDescriptor descriptor) {
        return info(command, command.getPreparedStatementHandle().toStringUtf8(), context, descriptor);
    }

    @Override
    public void getStreamStatement(
            FlightSql.TicketStatementQuery ticket, CallContext context, ServerStreamListener listener) {
        stream(ticket.getStatementHandle(), context, listener);
    }

    @Override
    public void getStreamPreparedStatement(
            FlightSql.CommandPreparedStatementQuery command, CallContext context, ServerStreamListener listener) {
        stream(command.getPreparedStatementHandle(), context, listener);
    }

    @Override
    public void createPreparedStatement(
            FlightSql.ActionCreatePreparedStatementRequest request,
            CallContext context,
            StreamListener<Result> listener) {
        try {
            Schema schema = batches.schema(FlightSqlServer.session(context), request.getQuery());
            listener.onNext(new Result(Any.pack(FlightSql.ActionCreatePreparedStatementResult.newBuilder()
                            .setPreparedStatementHandle(request.getQueryBytes())
                            .setDatasetSchema(ByteString.copyFrom(schema.serializeAsMessage()))
                            .build())
                    .toByteArray()));
            listener.onCompleted();
        } catch (RuntimeException e) {
            listener.onError(Batches.worded(e));
        }
    }

    @Override
    public void closePreparedStatement(
            FlightSql.ActionClosePreparedStatementRequest request,
            CallContext context,
            StreamListener<Result> listener) {
        listener.onCompleted();
    }

    @Override
    public Runnable acceptPutStatement(
            FlightSql.CommandStatementUpdate command,
            CallContext context,
            FlightStream parameters,
            StreamListener<PutResult> listener) {
        return () -> update(command.getQuery(), context, listener);
    }

    @Override
    public Runnable acceptPutPreparedStatementUpdate(
            FlightSql.CommandPreparedStatementUpdate command,
            CallContext context,
            FlightStream parameters,
            StreamListener<PutResult> listener) {
        return () -> update(command.getPreparedStatementHandle().toStringUtf8(), context, listener);
    }

    @Override
    public void getStreamSqlInfo(
            FlightSql.CommandGetSqlInfo command, CallContext context, ServerStreamListener listener) {
        INFO.send(command.getInfoList(), listener);
    }

    @Override
    public void getStreamCatalogs(CallContext context, ServerStreamListener listener) {
        list(Schemas.GET_CATALOGS_SCHEMA, "SELECT " + workspace(context), context, listener);
    }

    @Override
    public void getStreamTableTypes(CallContext context, ServerStreamListener listener) {
        list(Schemas.GET_TABLE_TYPES_SCHEMA, "SELECT 'TABLE'", context, listener);
    }

    @Override
    public void getStreamSchemas(
            FlightSql.CommandGetDbSchemas command, CallContext context, ServerStreamListener listener) {
        list(
                Schemas.GET_SCHEMAS_SCHEMA,
                "SELECT " + workspace(context) + " AS workspace, name FROM sys.schemas WHERE true"
                        + like("workspace", command.hasCatalog(), command.getCatalog())
                        + like("name", command.hasDbSchemaFilterPattern(), command.getDbSchemaFilterPattern())
                        + " ORDER BY name",
                context,
                listener);
    }

    @Override
    public void getStreamTables(
            FlightSql.CommandGetTables command, CallContext context, ServerStreamListener listener) {
        try {
            Session session = FlightSqlServer.session(context);
            List<List<@Nullable Object>> rows = new ArrayList<>();
            for (List<@Nullable Object> table : batches.rows(
                    session,
                    "SELECT DISTINCT " + workspace(context)
                            + " AS workspace, schema_name, table_name, 'TABLE' FROM sys.columns WHERE "
                            + (command.getTableTypesCount() == 0
                                    || command.getTableTypesList().contains("TABLE"))
                            + like("workspace", command.hasCatalog(), command.getCatalog())
                            + like(
                                    "schema_name",
                                    command.hasDbSchemaFilterPattern(),
                                    command.getDbSchemaFilterPattern())
                            + like(
                                    "table_name",
                                    command.hasTableNameFilterPattern(),
                                    command.getTableNameFilterPattern())
                            + " ORDER BY 2, 3")) {
                List<@Nullable Object> row = new ArrayList<>(table);
                if (command.getIncludeSchema()) {
                    row.add(batches.tableSchema(
                                    session,
                                    SqlText.name(String.valueOf(table.get(1))) + "."
                                            + SqlText.name(String.valueOf(table.get(2))))
                            .serializeAsMessage());
                }
                rows.add(row);
            }
            Vectors.send(
                    command.getIncludeSchema() ? Schemas.GET_TABLES_SCHEMA : Schemas.GET_TABLES_SCHEMA_NO_SCHEMA,
                    rows,
                    allocator,
                    listener);
            listener.completed();
        } catch (RuntimeException e) {
            listener.error(Batches.worded(e));
        }
    }

    @Override
    public void close() {}

    private FlightInfo info(Message ticket, String text, CallContext context, FlightDescriptor descriptor) {
        try {
            return generateFlightInfo(ticket, descriptor, batches.schema(FlightSqlServer.session(context), text));
        } catch (RuntimeException e) {
            throw Batches.worded(e);
        }
    }

    private void stream(ByteString text, CallContext context, ServerStreamListener listener) {
        try {
            batches.stream(FlightSqlServer.session(context), text.toStringUtf8(), listener);
        } catch (RuntimeException e) {
            listener.error(Batches.worded(e));
        }
    }

    private void update(String text, CallContext context, StreamListener<PutResult> listener) {
        try {
            byte[] count = FlightSql.DoPutUpdateResult.newBuilder()
                    .setRecordCount(batches.update(FlightSqlServer.session(context), text))
                    .build()
                    .toByteArray();
            try (ArrowBuf buffer = allocator.buffer(count.length)) {
                buffer.writeBytes(count);
                listener.onNext(PutResult.metadata(buffer));
            }
            listener.onCompleted();
        } catch (RuntimeException e) {
            listener.onError(Batches.worded(e));
        }
    }

    private void list(Schema schema, String query, CallContext context, ServerStreamListener listener) {
        try {
            Vectors.send(schema, batches.rows(FlightSqlServer.session(context), query), allocator, listener);
            listener.completed();
        } catch (RuntimeException e) {
            listener.error(Batches.worded(e));
        }
    }

    private static String workspace(CallContext context) {
        return SqlText.string(FlightSqlServer.session(context).principal().workspace());
    }

    private static String like(String column, boolean given, String pattern) {
        return given ? " AND " + column + " LIKE " + SqlText.string(pattern) + " ESCAPE '\\'" : "";
    }
}
