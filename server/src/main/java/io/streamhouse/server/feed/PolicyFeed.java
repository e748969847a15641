package io.streamhouse.server.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.service.store.Seal;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.PolicyEngine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's feed as a principal with a policy sees it. A row that begins or ceases to pass the filters is inserted or deleted. */
final class PolicyFeed {
    private static final int FINGERPRINT_BYTES = 8;

    private final Table table;
    private final TableSchema schema;
    private final Policy policy;
    private final Seal seal;
    private final Supplier<PolicyEngine> engine;
    private final UnaryOperator<StreamhouseException> audited;

    PolicyFeed(
            Table table,
            TableSchema schema,
            Policy policy,
            Seal seal,
            Supplier<PolicyEngine> engine,
            UnaryOperator<StreamhouseException> audited) {
        this.audited = audited;
        this.table = table;
        this.schema = schema;
        this.policy = policy;
        this.seal = seal;
        this.engine = engine;
    }

    /** The request for the stored rows, which has the filters' columns after the reader's own. */
    FeedRequest inward(FeedRequest request) {
        FeedPosition from = request.position();
        if (from.tableId() != 0
                && !Objects.equals(from.policy(), fingerprint())
                && !(schema.isStream() && !request.trims())) {
            throw Positions.lost(table.name(), "its row filters or masks have changed for this reader since");
        }
        if (policy.masksKeyOf(schema)) {
            throw refused("its key is masked");
        }
        List<Column> columns = new ArrayList<>(request.columns());
        Set<Integer> ids = columns.stream().map(Column::id).collect(Collectors.toCollection(HashSet::new));
        if (policy.restricts() && ids.size() < columns.size()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST, "A column is asked for twice", "Ask for each once.");
        }
        policy.filters().stream()
                .flatMap(filter -> filter.columns().values().stream())
                .filter(ids::add)
                .forEach(id -> columns.add(schema.columns().get(schema.indexOf(id))));
        String key = from.key();
        if (from.policy() != null && key != null && !key.isEmpty()) {
            key = HexFormat.of()
                    .formatHex(seal.open(HexFormat.of().parseHex(key))
                            .orElseThrow(() -> Positions.lost(table.name(), "this server did not give that position")));
        }
        return new FeedRequest(
                request.table(),
                columns,
                from.under(null, key),
                request.waitMillis(),
                request.reader(),
                request.trims());
    }

    /** A position inside a commit has the last key that was read, which may be a hidden row's. */
    FeedBatch outward(FeedBatch stored, FeedRequest inward, int width) {
        if (!policy.restricts()) {
            return stored;
        }
        FeedPosition reached = stored.position();
        if (Positions.isOfVersions(reached) && !policy.filters().isEmpty()) {
            throw refused("a hidden version would have to end a shown one");
        }
        String key = reached.key();
        if (key != null && !key.isEmpty()) {
            key = HexFormat.of().formatHex(seal.seal(HexFormat.of().parseHex(key)));
        }
        List<Change> changes =
                stored.changes().isEmpty() ? List.of() : shown(stored.changes(), inward.columns(), width);
        return stored.with(changes, reached.under(fingerprint(), key));
    }

    private List<Change> shown(List<Change> changes, List<Column> columns, int width) {
        Map<Integer, String> masks = new HashMap<>(policy.masks());
        masks.keySet().retainAll(columns.stream().map(Column::id).toList());
        List<@Nullable Object[]> rows = changes.stream()
                .flatMap(change -> Stream.of(change.before(), change.after()))
                .filter(Objects::nonNull)
                .toList();
        Iterator<@Nullable Object @Nullable []> next = engine.get()
                .apply(new Policy(policy.user(), policy.roles(), policy.filters(), masks), columns, rows)
                .iterator();
        List<Change> shown = new ArrayList<>();
        for (Change change : changes) {
            @Nullable Object[] before = change.before() == null ? null : finished(next.next(), columns, width);
            @Nullable Object[] after = change.after() == null ? null : finished(next.next(), columns, width);
            if (before != null || after != null) {
                Change.Kind kind = change.kind() != Change.Kind.UPDATE || (before != null && after != null)
                        ? change.kind()
                        : before == null ? Change.Kind.INSERT : Change.Kind.DELETE;
                shown.add(new Change(kind, change.micros(), before, after));
            }
        }
        return shown;
    }

    /** A made-up key is a digest of all the values, against which a masked one could be guessed. */
    private @Nullable Object @Nullable [] finished(@Nullable Object @Nullable [] row, List<Column> columns, int width) {
        if (row == null) {
            return null;
        }
        @Nullable Object[] own = Arrays.copyOf(row, width);
        for (int index = 0; index < width && !policy.masks().isEmpty(); index++) {
            if (own[index] instanceof UUID digest
                    && schema.indexOf(columns.get(index).id())
                            >= schema.visibleColumns().size()) {
                own[index] =
                        UUID.nameUUIDFromBytes(seal.disguise(digest.toString().getBytes(UTF_8)));
            }
        }
        return own;
    }

    private @Nullable String fingerprint() {
        return policy.restricts()
                ? HexFormat.of()
                        .formatHex(seal.disguise(PolicyEngine.meaning(policy).getBytes(UTF_8)), 0, FINGERPRINT_BYTES)
                : null;
    }

    private StreamhouseException refused(String why) {
        return audited.apply(new StreamhouseException(
                ErrorCode.PERMISSION_DENIED,
                "The changes of " + table.name() + " cannot be followed under your policy: " + why,
                "Query the table instead."));
    }
}
