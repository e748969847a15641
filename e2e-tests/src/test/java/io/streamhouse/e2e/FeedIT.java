package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedClient;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.sandbox.Postgres;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The feed's route and client, over a real source. */
class FeedIT {
    private static final int ACCOUNTS = 10_000;

    private final Streamhouse house = Shared.streamhouse();
    private final CatalogEndpoint endpoint = new CatalogEndpoint(house.url(), house.token());

    /** Adds up changes, each of which must fit the rows so far. */
    private final class Reader {
        private final TableDescription table =
                new EngineClient(endpoint).catalog().describe(Reading.latest("fed", "accounts"));
        private final Map<Object, Integer> balances = new HashMap<>();
        private final List<String> changes = new ArrayList<>();
        private FeedPosition position;

        Reader(FeedPosition start) {
            position = start;
        }

        /** Returns whether it has caught up. */
        boolean read() {
            FeedBatch batch =
                    new FeedClient(endpoint).read(new FeedRequest(table.name(), table.columns(), position, 20));
            for (Change change : batch.changes()) {
                Object id = change.row()[0];
                assertThat(change.after() == null ? balances.remove(id) : balances.put(id, (Integer) change.after()[1]))
                        .isEqualTo(change.before() == null ? null : change.before()[1]);
                if (change.kind() != Change.Kind.SNAPSHOT) {
                    changes.add(change.micros() + " " + change.kind() + " " + List.of(change.row()));
                }
            }
            position = Json.read(Json.write(batch.position()), FeedPosition.class);
            if (position.isWhole()) {
                assertThat(balances).hasSize(ACCOUNTS);
                assertThat(balances.values().stream().mapToInt(each -> each).sum())
                        .isZero();
            }
            return batch.caughtUp();
        }

        void catchUp() {
            Await.until("the reader has caught up", this::read);
        }
    }

    @Test
    void aLiveReaderSeesWholeTransactionsAndAReplayTheSameChanges() {
        Postgres postgres = Shared.postgres();
        postgres.createDatabase("fed");
        postgres.execute(
                "fed",
                "CREATE TABLE accounts (id INT PRIMARY KEY, balance INT)",
                "INSERT INTO accounts SELECT id, 0 FROM generate_series(1, " + ACCOUNTS + ") id");
        house.replicate("fed", postgres.url("fed"));
        house.sql("SYNC fed TO WARM");
        Reader live = new Reader(FeedPosition.snapshot());
        assertThat(live.read()).isFalse();
        long start = live.position.micros();

        CompletableFuture<Void> transfers = CompletableFuture.runAsync(
                () -> postgres.execute("fed", """
                DO $$ BEGIN FOR n IN 1..300 LOOP
                    UPDATE accounts SET balance = balance - n WHERE id = n % 7 + 1;
                    UPDATE accounts SET balance = balance + n WHERE id = n * 31 + 8;
                    COMMIT;
                END LOOP; END $$""", "UPDATE accounts SET balance = -balance"));
        Await.until("the transfers are done", () -> live.read() && transfers.isDone());
        transfers.join();
        house.sql("SYNC fed TO COLD");
        live.catchUp();
        assertThat(live.changes).hasSize(600 + ACCOUNTS);

        house.sql("RESYNC TABLE fed.accounts; SYNC fed TO WARM");
        live.catchUp();
        Reader replay = new Reader(FeedPosition.asOf(start));
        replay.catchUp();
        assertThat(replay.changes).isEqualTo(live.changes);
        assertThat(replay.balances).isEqualTo(live.balances);
        house.sql("DROP SOURCE fed");
    }
}
