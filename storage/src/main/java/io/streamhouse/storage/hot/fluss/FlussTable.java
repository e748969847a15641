package io.streamhouse.storage.hot.fluss;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.hot.LogRecord;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.memory.MemorySegment;
import org.apache.fluss.rpc.messages.ListOffsetsRequest;
import org.apache.fluss.rpc.messages.ListOffsetsResponse;
import org.apache.fluss.rpc.messages.LookupRequest;
import org.apache.fluss.rpc.messages.LookupResponse;
import org.apache.fluss.rpc.messages.PbValue;
import org.apache.fluss.rpc.protocol.ApiKeys;
import org.jspecify.annotations.Nullable;

/** One generation's table. It holds nothing open: each call is one or more requests. */
final class FlussTable implements HotTable {
    /** What a request gives as its server id when it comes from a client. */
    static final int NOT_A_FOLLOWER = -1;

    /** No row has the empty key. */
    private static final List<Key> NO_KEY = List.of(Key.wrap(new byte[0]));

    private final Cluster cluster;
    private final UnsentWrites unsent;
    private final long generationId;
    private final RowLayout layout;

    FlussTable(Cluster cluster, UnsentWrites unsent, Generation generation) {
        this.cluster = cluster;
        this.unsent = unsent;
        this.generationId = generation.id();
        this.layout = new RowLayout(generation.schema());
    }

    @Override
    public TableSchema schema() {
        return layout.schema();
    }

    @Override
    public long startOffset() {
        return cluster.withLeader(
                generationId, (patience, route) -> offset(cluster, patience, route, OffsetSpec.LIST_EARLIEST_OFFSET));
    }

    @Override
    public long endOffset() {
        // From one server: a follower, or a leader that is still recovering the table, would answer with an older end.
        return cluster.withLeader(generationId, (patience, route) -> {
            find(patience, route, NO_KEY);
            return offset(cluster, patience, route, OffsetSpec.LIST_LATEST_OFFSET);
        });
    }

    static long offset(Cluster cluster, Patience patience, Cluster.Route route, int which) {
        ListOffsetsRequest request = new ListOffsetsRequest()
                .setFollowerServerId(NOT_A_FOLLOWER)
                .setTableId(route.tableId())
                .setBucketIds(new int[] {Cluster.BUCKET})
                .setOffsetType(which);
        ListOffsetsResponse reply = cluster.send(route, ApiKeys.LIST_OFFSETS, request, ListOffsetsResponse.class)
                .await(patience);
        return Cluster.checked(reply.getBucketsRespAt(0)).getOffset();
    }

    @Override
    public void read(OffsetRange range, Consumer<LogRecord> records) {
        new RangeReader(cluster, generationId, layout, range).read(records);
    }

    @Override
    public boolean readToEnd(long from, long mostOffsets, Consumer<LogRecord> records) {
        return new RangeReader(cluster, generationId, layout, new OffsetRange(from, from + mostOffsets))
                        .readToEnd(records)
                || HotTable.super.readToEnd(from, mostOffsets, records);
    }

    @Override
    public @Nullable Version lookup(@Nullable Object[] row) {
        return decode(find(List.of(Key.of(layout.schema(), row))).get(0));
    }

    @Override
    public List<@Nullable Version> lookupAll(List<@Nullable Object[]> rows) {
        return find(rows.stream().map(row -> Key.of(layout.schema(), row)).toList()).stream()
                .<@Nullable Version>map(this::decode)
                .toList();
    }

    private @Nullable Version decode(PbValue found) {
        if (!found.hasValues()) {
            return null;
        }
        byte[] bytes = found.getValues();
        return layout.decode(
                MemorySegment.wrap(bytes), RowLayout.LOOKUP_PREFIX_BYTES, bytes.length - RowLayout.LOOKUP_PREFIX_BYTES);
    }

    @Override
    public BitSet contains(List<Key> keys) {
        BitSet found = new BitSet();
        List<PbValue> values = find(keys);
        for (int index = 0; index < values.size(); index++) {
            found.set(index, values.get(index).hasValues());
        }
        return found;
    }

    /** Only a leader that has recovered its rows answers a lookup. */
    void awaitLeader() {
        find(NO_KEY);
    }

    private List<PbValue> find(List<Key> keys) {
        return cluster.withLeader(generationId, (patience, route) -> find(patience, route, keys));
    }

    private List<PbValue> find(Patience patience, Cluster.Route route, List<Key> keys) {
        LookupRequest request = new LookupRequest().setTableId(route.tableId());
        var bucket = request.addBucketsReq().setBucketId(Cluster.BUCKET);
        keys.forEach(key -> bucket.addKey(RowLayout.encodeKey(key)));
        LookupResponse reply = cluster.send(route, ApiKeys.LOOKUP, request, LookupResponse.class)
                .await(patience);
        return Cluster.checked(reply.getBucketsRespAt(0)).getValuesList();
    }

    @Override
    public HotWriter writer() {
        // What an earlier writer left unsent must not follow this one's writes.
        unsent.forget(generationId);
        return new FlussWriter(new BatchSender(cluster, generationId), unsent, generationId, layout, this::endOffset);
    }
}
