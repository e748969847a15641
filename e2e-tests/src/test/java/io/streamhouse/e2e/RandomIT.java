package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.e2e.random.Application;
import io.streamhouse.e2e.random.Dice;
import io.streamhouse.e2e.random.Judge;
import io.streamhouse.e2e.random.MySqlApplication;
import io.streamhouse.e2e.random.PostgresApplication;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random schemas, values, DML, DDL and crashes end equal to the source on every tier of both lakes. A seed fixes the
 * statements, though not how they fall in time; they are kept in {@code target/logs}.
 */
class RandomIT {
    private static final int ROUNDS = Integer.getInteger("streamhouse.random.rounds", 2);
    private static final String DATABASES = System.getProperty("streamhouse.random.databases", "postgres,mysql");
    private static final int ENOUGH_FAULTS = 8;
    private static final int STEPS = Integer.getInteger("streamhouse.random.steps", 60);

    /** What goes wrong in a round. The first two come first, so that a short run has them. */
    private enum Trouble {
        VERIFY_MEANWHILE,
        BOTH_CRASH,
        DATABASE_CRASH,
        KILL,
        NONE,
        SOURCE_PAUSE,
        TIERING_PAUSE,
        RESYNC,
        OTHER_LAYOUT
    }

    private final Streamhouse house = Shared.streamhouse();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Application> applications = new ArrayList<>();
    private final List<Judge> judges = new ArrayList<>();

    static Stream<Long> seeds() {
        return Stream.of(System.getProperty("streamhouse.random.seeds", "1").split(","))
                .map(Long::valueOf);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyTierEndsEqualToItsSource(long seed)
            throws SQLException, IOException, InterruptedException, ExecutionException {
        Dice dice = new Dice(seed);
        try {
            Dice forPostgres = dice.split();
            Dice forMySql = dice.split();
            if (DATABASES.contains("postgres")) {
                applications.add(new PostgresApplication(forPostgres, Shared.postgres(), "pg" + seed));
            }
            if (DATABASES.contains("mysql")) {
                applications.add(new MySqlApplication(forMySql, Shared.mysql(), "my" + seed));
            }
            assertThat(applications).as("the databases in " + DATABASES).isNotEmpty();
            for (Application application : applications) {
                application.begin();
                judges.add(
                        new Judge(house, application, "iceberg", "warm = '1s', deletion_vectors = " + dice.oneIn(3)));
                judges.add(new Judge(house, application, "paimon", "warm = '1s'"));
            }
            List<Trouble> troubles = List.of(Trouble.values());
            for (int round = 0; round < ROUNDS && faults().size() < ENOUGH_FAULTS; round++) {
                play(round < 2 ? troubles.get(round) : dice.of(troubles), dice.split());
                judge(round == ROUNDS - 1 || dice.oneIn(4));
            }
            judges.forEach(Judge::readLog);
            assertThat(String.join("\n", faults()))
                    .as("faults with seed %d", seed)
                    .isEmpty();
            assertThat(applications).allMatch(Application::wasMostlyAccepted);
            assertThat(judges).allMatch(Judge::hasRecalled);
        } finally {
            cleanUp(seed);
        }
    }

    private void play(Trouble trouble, Dice dice) throws InterruptedException, ExecutionException {
        List<Future<?>> work = new ArrayList<>();
        for (Application application : applications) {
            int crashAt = trouble == Trouble.DATABASE_CRASH || trouble == Trouble.BOTH_CRASH ? dice.below(STEPS) : -1;
            application.note("a round with " + trouble);
            work.add(threads.submit(() -> {
                application.work(STEPS, crashAt);
                return null;
            }));
        }
        Await.pause(Duration.ofMillis(dice.below(STEPS * 30)));
        switch (trouble) {
            case VERIFY_MEANWHILE -> judges.forEach(judge -> judge.verify(false));
            case KILL, BOTH_CRASH -> house.restart();
            case SOURCE_PAUSE -> judges.forEach(judge -> judge.sql("ALTER SOURCE $source PAUSE"));
            case TIERING_PAUSE -> house.sql("ALTER TIERING PAUSE");
            case RESYNC -> judges.forEach(judge -> judge.resyncAnyTable(dice));
            case OTHER_LAYOUT ->
                dice.of(judges)
                        .sql("ALTER SOURCE $source SET ("
                                + dice.of("lake = 'iceberg'", "lake = 'paimon'", "partition_by = 'zone'") + ")");
            default -> {}
        }
        while (!work.stream().allMatch(Future::isDone)) {
            dice.of(judges).glance(dice);
            Await.pause(Duration.ofMillis(100));
        }
        for (Future<?> each : work) {
            each.get();
        }
        if (trouble == Trouble.SOURCE_PAUSE) {
            judges.forEach(judge -> judge.sql("ALTER SOURCE $source RESUME"));
        }
    }

    private void judge(boolean thoroughly) throws SQLException {
        for (String tier : thoroughly ? List.of("hot", "warm", "cold") : List.of("hot", "warm")) {
            for (Judge judge : judges) {
                judge.compare(tier);
            }
            house.sql("ALTER TIERING RESUME");
        }
        if (thoroughly) {
            judges.forEach(judge -> judge.verify(true));
            judges.forEach(Judge::recall);
        }
    }

    private List<String> faults() {
        return judges.stream().flatMap(judge -> judge.faults().stream()).toList();
    }

    private void cleanUp(long seed) throws IOException, SQLException {
        threads.shutdownNow();
        Files.writeString(
                Files.createDirectories(Distribution.checkout().resolve("e2e-tests/target/logs"))
                        .resolve("random-" + seed + ".sql"),
                applications.stream().map(Application::journal).collect(Collectors.joining("\n")));
        for (Application application : applications) {
            application.close();
        }
        Shared.streamhouse().sql("ALTER TIERING RESUME");
        judges.forEach(Judge::close);
    }
}
