package io.streamhouse.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement with its values, from before its first row until after its last. Rows are sent as they are read. */
final class Portal implements AutoCloseable {
    private final String text;
    private final @Nullable Prepared source;
    private final List<Boolean> formats;
    private final Statements statements;
    private final Activity activity;
    private final Cancellation cancellation = new Cancellation();
    private Statements.@Nullable Outcome outcome;
    private List<PgType> types = List.of();
    private boolean described;
    private boolean rowless;
    private boolean ended;

    /** @param formats whether each column is binary; one stands for all, and none for text */
    Portal(String text, @Nullable Prepared source, List<Boolean> formats, Statements statements, Activity activity) {
        this.text = text;
        this.source = source;
        this.formats = formats;
        this.statements = statements;
        this.activity = activity;
    }

    static boolean isBinary(List<Boolean> formats, int index) {
        return !formats.isEmpty() && formats.get(formats.size() == 1 ? 0 : index);
    }

    /** Sends a RowDescription or NoData, and gives the types that it named. */
    static List<Integer> describe(Wire wire, List<Result.Field> columns, List<Boolean> formats) throws IOException {
        List<Integer> oids = new ArrayList<>();
        if (columns.isEmpty()) {
            wire.begin().send('n');
            return oids;
        }
        if (columns.size() > Short.MAX_VALUE) {
            throw new Refusal("54011", "The result has too many columns", "Select fewer.");
        }
        wire.begin().int16(columns.size());
        for (Result.Field column : columns) {
            PgType type = PgType.of(column.type());
            wire.cstring(column.name())
                    .int32(0)
                    .int16(0)
                    .int32(type.oid())
                    .int16(type.bytes())
                    .int32(type.modifier())
                    .int16(isBinary(formats, oids.size()) ? 1 : 0);
            oids.add(type.oid());
        }
        wire.send('T');
        return oids;
    }

    int characters() {
        return text.length();
    }

    void describe(Wire wire) throws IOException {
        rowless = Statements.givesNoRows(text);
        List<Integer> oids =
                describe(wire, rowless ? List.of() : start().result().columns(), formats);
        described = true;
        if (source != null) {
            source.tell(oids);
        }
    }

    /** Sends up to that many rows, or with zero, all. A portal of the simple protocol describes itself first. */
    void execute(Wire wire, int limit) throws IOException {
        if (text.isBlank()) {
            wire.begin().send('I');
            return;
        }
        Statements.Outcome started = start();
        List<Integer> told = source == null || described ? null : source.told();
        if (source == null && !types.isEmpty()) {
            describe(wire, started.result().columns(), formats);
        }
        if (told != null
                && !told.isEmpty()
                && !told.equals(types.stream().map(PgType::oid).toList())) {
            throw Refusal.stalePlan();
        }
        boolean asNotices = rowless || (told != null && told.isEmpty());
        activity.works(cancellation);
        long sent = 0;
        while (!ended) {
            if (limit > 0 && sent == limit) {
                wire.begin().send('s');
                return;
            }
            @Nullable Object[] row = started.result().next();
            if (row == null) {
                close();
            } else if (asNotices) {
                wire.report("NOTICE", new Refusal("00000", Arrays.deepToString(row), ""));
            } else {
                send(wire, row);
                sent++;
            }
        }
        String tag = started.tag();
        wire.begin().cstring(tag == null ? "SELECT " + sent : tag).send('C');
    }

    private void send(Wire wire, @Nullable Object[] row) throws IOException {
        wire.begin().int16(row.length);
        for (int index = 0; index < row.length; index++) {
            Object value = row[index];
            PgType type = types.get(index);
            wire.value(
                    value == null
                            ? null
                            : isBinary(formats, index)
                                    ? BinaryValues.of(type, value)
                                    : TextValues.of(type, value).getBytes(UTF_8));
        }
        wire.send('D');
    }

    private Statements.Outcome start() {
        Statements.Outcome started = outcome;
        if (started == null) {
            activity.opens(cancellation);
            started = statements.start(text, cancellation);
            outcome = started;
            types = started.result().columns().stream()
                    .map(column -> PgType.of(column.type()))
                    .toList();
            if (formats.size() > 1 && formats.size() != types.size()) {
                throw Refusal.stalePlan();
            }
        }
        return started;
    }

    @Override
    public void close() {
        activity.closes(cancellation);
        if (outcome != null && !ended) {
            outcome.release().run();
        }
        ended = true;
    }
}
