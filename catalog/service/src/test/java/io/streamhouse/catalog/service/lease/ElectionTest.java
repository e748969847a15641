package io.streamhouse.catalog.service.lease;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Servers that freeze at any point, and calls that fail before or after they take effect. */
class ElectionTest {
    private static final long TERM = 5_000;
    private static final long LOOK = TERM / 20;

    private final List<Election> servers = new ArrayList<>();
    private final Set<Integer> inCall = new HashSet<>();
    private LeaseRow.State stored = new LeaseRow.State(0, 0, null, "", 0, 0, false);
    private Random random = new Random(0);
    private boolean faults;
    private boolean away;
    private long now;

    @Property(tries = 300, seed = "1")
    void onlyTheLatestEpochIsEverHeldAndSomeServerLeadsOnceAllIsCalm(@ForAll long seed) {
        new ElectionTest().simulate(seed);
    }

    private void simulate(long seed) {
        random = new Random(seed);
        IntStream.range(0, 3).forEach(index -> servers.add(start(index)));
        faults = true;
        for (int step = 0; step < 200; step++) {
            act();
        }
        faults = false;
        run(2 * TERM, 0, 1, 2);
        assertThat(servers).filteredOn(Election::isHeld).hasSize(1);
    }

    @Test
    void aSilentLeaderIsReplacedAfterItsTermAndThenKnowsIt() throws SQLException {
        IntStream.range(0, 2).forEach(index -> servers.add(start(index)));
        run(TERM, 0, 1);
        run(TERM - LOOK, 1);
        assertThat(stored.epoch()).isEqualTo(1);
        run(4 * LOOK, 1);
        assertThat(servers.get(1).isHeld()).isTrue();
        servers.get(0).step(true);
        assertThat(servers.get(0).isDeposed()).isTrue();
    }

    @Test
    void aLeaderKeepsItsLeaseThroughAnOutageOfTheDatabase() {
        IntStream.range(0, 2).forEach(index -> servers.add(start(index)));
        run(TERM, 0, 1);
        away = true;
        run(10 * TERM, 0, 1);
        assertThat(servers).noneMatch(Election::isHeld);
        away = false;
        run(TERM / 2, 1);
        run(TERM, 0, 1);
        assertThat(servers.get(0).isHeld()).isTrue();
        assertThat(stored.epoch()).isEqualTo(1);
    }

    private Election start(int index) {
        long ahead = random.nextInt();
        return new Election(
                new Row(index),
                new Candidate("server", index, Duration.ofMillis(TERM)),
                () -> TimeUnit.MILLISECONDS.toNanos(now + ahead),
                () -> now - ahead);
    }

    private void run(long millis, int... indexes) {
        for (long end = now + millis; now < end; pass(LOOK)) {
            IntStream.of(indexes).forEach(this::step);
        }
    }

    private void act() {
        pass(random.nextInt(random.nextInt(4) == 0 ? (int) TERM : (int) LOOK));
        step(random.nextInt(servers.size()));
    }

    private void step(int index) {
        if (!inCall.add(index)) {
            return;
        }
        try {
            if (servers.get(index).isDeposed()) {
                servers.set(index, start(index));
            } else if (faults && random.nextInt(50) == 0) {
                servers.get(index).resign();
            } else {
                servers.get(index).step(true);
            }
        } catch (SQLException e) {
            assertThat(faults || away).isTrue();
        }
        inCall.remove(index);
        pass(0);
    }

    private void pass(long millis) {
        now += millis;
        assertThat(servers).filteredOn(Election::isHeld).allMatch(server -> server.epoch() == stored.epoch());
        assertThat(servers.stream().map(Election::epoch).filter(epoch -> epoch != 0))
                .doesNotHaveDuplicates();
    }

    private final class Row implements LeaseRow {
        private final int index;

        Row(int index) {
            this.index = index;
        }

        private <T> T call(Supplier<T> effect) throws SQLException {
            disturb();
            T result = effect.get();
            pass(0);
            disturb();
            return result;
        }

        private void disturb() throws SQLException {
            if (faults && random.nextInt(12) == 0) {
                IntStream.range(0, random.nextInt(12)).forEach(step -> act());
            }
            if (away || (faults && random.nextInt(15) == 0)) {
                throw new SQLException("the connection of server " + index + " broke");
            }
        }

        @Override
        public State read() throws SQLException {
            return call(() -> stored);
        }

        @Override
        public boolean claim(State seen, String holder, Candidate candidate) throws SQLException {
            return call(() -> set(
                    stored.epoch() == seen.epoch() && stored.beat() == seen.beat(),
                    stored.epoch() + 1,
                    stored.beat(),
                    holder));
        }

        @Override
        public boolean renew(long epoch, boolean serving) throws SQLException {
            return call(() -> set(stored.epoch() == epoch, epoch, stored.beat() + 1, stored.holder()));
        }

        @Override
        public void release(long epoch) throws SQLException {
            call(() -> set(stored.epoch() == epoch, epoch, stored.beat(), null));
        }

        private boolean set(boolean condition, long epoch, long beat, String holder) {
            stored = condition ? new State(epoch, beat, holder, "server", 0, TERM, true) : stored;
            return condition;
        }
    }
}
