package io.streamhouse.server.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.storage.lake.TableModel;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The table stands for a materialized view, whose job is this test. */
class UnfilledViewTest {
    private static final Session ADMIN = Session.of(Rig.ADMIN);

    private Rig rig;
    private volatile long filledMicros = Long.MIN_VALUE;

    @BeforeEach
    void createEmpty() throws IOException {
        // No tier moves unless it is flushed.
        rig = new Rig(SourceKind.POSTGRES, Map.of("warm", "1h", "cold", "1h"));
        rig.startCopy(TableModel.schema(List.of(0), "id INTEGER"));
        rig.admit();
        rig.transaction(stamp -> {});
        rig.cuts.publish(0);
        rig.flush();
        rig.catalog.vitals().followViews(table -> filledMicros, table -> filledMicros);
    }

    @AfterEach
    void close() throws IOException, SQLException {
        rig.close();
    }

    private void fill() {
        filledMicros = rig.transaction(stamp -> rig.rows.insert(new Object[] {1}, stamp));
        rig.cuts.publish(0);
    }

    private void read(Session session) {
        rig.catalog.reads().plan(session, List.of(Rig.TABLE)).close();
    }

    private void read(Session session, HistoryRequest request) {
        rig.catalog.reads().plan(session, List.of(), List.of(request)).close();
    }

    private static void assertFails(ErrorCode code, Runnable read) {
        assertThatThrownBy(read::run)
                .isInstanceOfSatisfying(
                        StreamhouseException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    @Test
    void itsPastCannotBeReadUntilItIsFilledAndBeginsThen() {
        HistoryRequest whileEmpty = HistoryRequest.asOf(Rig.TABLE, rig.cutMicros());
        assertFails(ErrorCode.TABLE_NOT_READY, () -> read(ADMIN));
        assertFails(ErrorCode.TABLE_NOT_READY, () -> read(ADMIN, HistoryRequest.all(Rig.TABLE)));
        assertFails(ErrorCode.TABLE_NOT_READY, () -> read(ADMIN, whileEmpty));

        fill();
        assertFails(ErrorCode.TIME_NOT_KEPT, () -> read(ADMIN, whileEmpty));
        read(ADMIN, HistoryRequest.asOf(Rig.TABLE, filledMicros));
    }

    @Test
    void neitherAMomentNorATierFromBeforeItWasFilledIsRead() {
        Session held = ADMIN.withMoment(rig.catalog.moments().hold(Rig.ADMIN));
        rig.catalog.sources().pauseTiering(true);
        fill();
        read(ADMIN);
        assertFails(ErrorCode.TABLE_NOT_READY, () -> read(held));
        assertFails(ErrorCode.TABLE_NOT_READY, () -> read(held, HistoryRequest.all(Rig.TABLE)));
        assertFails(ErrorCode.TABLE_NOT_READY, () -> read(ADMIN.withTier(Tier.WARM)));
        assertFails(ErrorCode.TABLE_NOT_READY, () -> read(ADMIN.withTier(Tier.COLD)));

        rig.catalog.sources().pauseTiering(false);
        rig.flush();
        read(ADMIN.withTier(Tier.WARM));
        read(ADMIN.withTier(Tier.COLD));
    }
}
