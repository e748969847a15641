package io.streamhouse.server.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.server.feed.FeedLimits;
import io.streamhouse.server.feed.Feeds;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.lake.TableModel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Where the feed has no history to go by, and where it must refuse. */
class FeedEdgesTest {
    private static final TableSchema SCHEMA = TableModel.schema(List.of(0), "id INTEGER", "n INTEGER");

    private Rig rig;
    private Feeds feeds;
    private List<Column> columns;
    private FeedPosition position = FeedPosition.snapshot();

    private void open(String history) throws IOException {
        rig = new Rig(SourceKind.POSTGRES, Map.of("warm", "100ms", "history", history));
        rig.startCopy(SCHEMA);
        rig.admit();
        insert(1, 2, 3);
        columns = rig.rows.schema().columns();
        restartFeeds();
    }

    private void restartFeeds() {
        if (feeds != null) {
            feeds.close();
        }
        feeds = new Feeds(rig.catalog, rig.storage(), new FeedLimits(2, 1 << 20, 100, 4), rig);
    }

    @AfterEach
    void close() throws Exception {
        feeds.close();
        rig.close();
    }

    @Test
    void withoutHistoryASnapshotGoesOnFromALaterLakeAndATruncateIsTakenBack() throws IOException {
        open("off");
        assertThat(next()).containsExactly("SNAPSHOT [1, 0]", "SNAPSHOT [2, 0]");
        commit(stamp -> rig.rows.update(new Object[] {3, 0}, new Object[] {3, 9}, stamp));
        insert(4);
        rig.flush();
        restartFeeds();
        assertThat(rest()).containsExactly("SNAPSHOT [3, 0]", "UPDATE [3, 9]", "INSERT [4, 0]");

        commit(stamp -> {
            rig.truncate();
            rig.rows.insert(new Object[] {2, 7}, stamp);
        });
        rig.flush();
        assertThat(rest()).containsExactly("DELETE [1, 0]", "UPDATE [2, 7]", "DELETE [3, 9]", "DELETE [4, 0]");
    }

    @Test
    void withoutHistoryATrimmedLogIsAClearFailure() throws IOException {
        open("off");
        rest();
        insert(4);
        rig.flush();
        rig.trim();
        assertFails(ErrorCode.POSITION_LOST);
        position = FeedPosition.asOf(rig.cutMicros());
        assertFails(ErrorCode.TIME_NOT_KEPT);
    }

    @Test
    void aReaderThatMissedTheDeleteOfAnErasedKeyIsToldSo() throws IOException {
        open("90d");
        rest();
        commit(stamp -> rig.rows.delete(new Object[] {1, 0}, stamp));
        rig.erase(1);
        assertFails(ErrorCode.POSITION_LOST);
    }

    @Test
    void columnsGoById() throws IOException {
        open("90d");
        rest();
        Column id = columns.get(0);
        Column n = columns.get(1);
        alter(id, n.withName("renamed"));
        insert(4);
        assertThat(rest()).containsExactly("INSERT [4, 0]");
        alter(id, n.widenedTo(DataType.Primitive.BIGINT));
        assertFails(ErrorCode.SCHEMA_CHANGED);
        alter(id);
        assertFails(ErrorCode.COLUMN_NOT_FOUND);
        columns = List.of(id);
        commit(stamp -> rig.rows.insert(new Object[] {5}, stamp));
        assertThat(rest()).containsExactly("INSERT [5]");
    }

    @Test
    void aPositionIsGoodOnlyInItsWorkspaceAndVersion() throws IOException {
        open("90d");
        rest();
        rig.catalog.accounts().createWorkspace("other", false);
        assertThatThrownBy(() -> feeds.of(new Principal("admin", "other")).read(request()))
                .hasMessageContaining("There is no table");
        String stored =
                "{\"version\":1,\"phase\":\"CHANGES\",\"tableId\":2,\"micros\":9,\"key\":\"0a\",\"generation\":3,\"offset\":4}";
        assertThat(Json.write(Json.read(stored, FeedPosition.class))).isEqualTo(stored);
        assertThatThrownBy(() -> Json.read(stored.replace(":1,", ":2,"), FeedPosition.class))
                .hasMessageContaining("has version 2");
    }

    @Test
    void aStreamIsReplayedFromTheLakeAndShowsItsTrimsOnlyIfAsked() throws IOException {
        rig = new Rig(SourceKind.POSTGRES, Map.of("warm", "100ms", "history", "off"));
        List<Column> all = TableModel.schema(List.of(1), "n INTEGER", "_entry BIGINT", "_id VARCHAR")
                .columns();
        rig.startCopy(new TableSchema(all, List.of(1), true));
        rig.admit();
        columns = rig.rows.schema().columns().subList(0, 1);
        restartFeeds();
        commit(stamp -> IntStream.of(1, 2, 3).forEach(n -> rig.rows.insert(entry(n), stamp)));
        long first = rig.cutMicros();
        commit(stamp -> rig.rows.insert(entry(4), stamp));
        position = FeedPosition.earliest();
        assertThat(next()).containsExactly("INSERT [1]", "INSERT [2]");
        rig.flush();
        rig.trim();
        restartFeeds();
        assertThat(rest()).containsExactly("INSERT [3]", "INSERT [4]");

        commit(stamp -> {
            rig.rows.insert(entry(5), stamp);
            rig.rows.delete(entry(1), stamp);
        });
        assertThat(feeds.of(Rig.ADMIN).read(request().withTrims()).changes())
                .extracting(Change::kind)
                .containsExactly(Change.Kind.DELETE, Change.Kind.INSERT);
        assertThat(rest()).containsExactly("INSERT [5]");
        position = FeedPosition.after(first);
        assertThat(rest()).containsExactly("INSERT [4]", "INSERT [5]");

        commit(stamp -> {
            rig.truncate();
            rig.rows.insert(entry(6), stamp);
        });
        assertThat(rest()).containsExactly("INSERT [6]");
    }

    private static Object[] entry(int n) {
        return new Object[] {n, (long) n, "0-" + n};
    }

    private void alter(Column... next) {
        commit(stamp -> rig.alter(new TableSchema(List.of(next), List.of(0))));
    }

    private void insert(int... keys) {
        commit(stamp -> IntStream.of(keys).forEach(key -> rig.rows.insert(new Object[] {key, 0}, stamp)));
    }

    private void commit(Consumer<Stamp> writes) {
        rig.transaction(writes);
        rig.cuts.publish(0);
    }

    private FeedRequest request() {
        return new FeedRequest(new TableName("shop", "t"), columns, position, 0);
    }

    private List<String> next() {
        FeedBatch batch = feeds.of(Rig.ADMIN).read(request());
        position = batch.position();
        return batch.changes().stream()
                .map(change -> change.kind() + " " + Arrays.toString(change.row()))
                .toList();
    }

    private List<String> rest() {
        List<String> all = new ArrayList<>();
        do {
            all.addAll(next());
        } while (position.completeMicros() < rig.cutMicros());
        return all;
    }

    private void assertFails(ErrorCode code) {
        assertThatThrownBy(this::next)
                .isInstanceOfSatisfying(
                        StreamhouseException.class, e -> assertThat(e.code()).isEqualTo(code));
    }
}
