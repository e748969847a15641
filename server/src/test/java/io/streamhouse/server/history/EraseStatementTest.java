package io.streamhouse.server.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.sql.SqlService;
import io.streamhouse.storage.cut.RowCopies;
import io.streamhouse.storage.file.DiskFileCache;
import io.streamhouse.storage.file.LocalFileStore;
import io.streamhouse.storage.lake.SampleValues;
import io.streamhouse.storage.lake.TableModel;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The statement, from its text to the lake, on a source that is paused while it runs. */
class EraseStatementTest {
    private Rig rig;
    private DiskFileCache cache;
    private SqlService sql;

    @BeforeEach
    void open() throws IOException {
        rig = new Rig(SourceKind.POSTGRES, Map.of("warm", "100ms"));
        Path warehouse = rig.root.resolve("warehouse");
        cache = new DiskFileCache(new LocalFileStore(), warehouse, rig.root.resolve("cache"), 1 << 20);
        sql = new SqlService(
                new SqlService.Storage(
                        rig.catalog.reads(),
                        rig.hot,
                        rig.storage().lake(),
                        cache,
                        rig.root.resolve("sql"),
                        List.of(warehouse)),
                new EraseCommands(
                        rig.catalog,
                        new Eraser(rig.catalog, rig.storage(), target -> {}),
                        () -> sql,
                        (session, command, cancellation) -> Result.empty()),
                SqlLimits.DEFAULT);
    }

    @AfterEach
    void close() throws IOException, SQLException {
        sql.close();
        cache.close();
        rig.close();
    }

    @Test
    void keysOfEveryTypeAreFound() {
        Map<String, List<Object>> samples = new TreeMap<>(SampleValues.byType());
        samples.keySet().removeIf(type -> type.endsWith("[]"));
        List<String> columns = new ArrayList<>(List.of("n INTEGER"));
        samples.keySet().forEach(type -> columns.add("c" + columns.size() + " " + type));
        List<Object[]> rows = IntStream.range(0, 6)
                .mapToObj(n -> Stream.concat(
                                Stream.of(n), samples.values().stream().map(values -> values.get(n % values.size())))
                        .toArray())
                .toList();
        writeAndDelete(
                TableModel.schema(IntStream.range(0, columns.size()).boxed().toList(), columns.toArray(String[]::new)),
                rows);

        assertThat(run("ERASE FROM shop.t WHERE t.n > 0 -- all but one")).containsExactly("[5]");
        assertThat(run("SELECT n FROM shop.\"t$history\"")).containsExactly("[0]");
        assertThat(run("SELECT lake_versions FROM sys.history")).containsExactly("[1]");
    }

    @Test
    void aTableWithoutAKeyLosesTheVersionsThatMeetTheCondition() {
        List<Column> columns =
                TableModel.schema(List.of(0), "who VARCHAR", "tags VARCHAR[]").columns();
        writeAndDelete(
                RowCopies.schema(columns),
                List.of(
                        new Object[] {"a", null},
                        new Object[] {"a", null},
                        new Object[] {"a", List.of("x")},
                        new Object[] {"b", null}));

        assertThat(run("ERASE FROM shop.t WHERE who = 'a'")).containsExactly("[2]");
        assertThat(run("SELECT who FROM shop.\"t$history\"")).containsExactly("[b]");
    }

    @Test
    void aBadStatementErasesNothing() {
        writeAndDelete(TableModel.SIMPLE, TableModel.simpleRows(IntStream.range(0, 3), "note "));

        assertThatThrownBy(() -> run("ERASE FROM shop.t")).hasMessageContaining("expected WHERE");
        assertThatThrownBy(() -> run("ERASE FROM shop.t WHERE id = 1) OR (true"))
                .hasMessageContaining("Syntax error");
        assertThatThrownBy(() -> run("ERASE FROM shop.t WHERE missing = 1")).hasMessageContaining("missing");
        rig.catalog.sources().pauseTiering(true);
        assertThatThrownBy(() -> run("ERASE FROM shop.t WHERE id = 1")).hasMessageContaining("Tiering is paused");
        assertThat(run("SELECT count(*) FROM shop.\"t$history\"")).containsExactly("[3]");
    }

    private void writeAndDelete(TableSchema schema, List<Object[]> rows) {
        rig.startCopy(schema);
        rig.admit();
        rig.cuts.publish(0);
        rig.transaction(stamp -> rows.forEach(row -> rig.rows.insert(row, stamp)));
        rig.cuts.publish(0);
        rig.transaction(stamp -> rows.forEach(row -> rig.rows.delete(row, stamp)));
        rig.cuts.publish(0);
        rig.catalog.sources().setGoal(Rig.ADMIN, "shop", SourceRecord.Goal.PAUSED);
    }

    private List<String> run(String statement) {
        List<String> rows = new ArrayList<>();
        try (Answer answer = sql.execute(Session.of(Rig.ADMIN), statement, null, new Cancellation())) {
            for (Object[] row = answer.result().next();
                    row != null;
                    row = answer.result().next()) {
                rows.add(Arrays.toString(row));
            }
        }
        return rows;
    }
}
