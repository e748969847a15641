package io.streamhouse.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.benchmarks.Sizes;
import io.streamhouse.benchmarks.peers.PeerOptions.Contender;
import io.streamhouse.benchmarks.peers.PeerOptions.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScoreboardTest {
    private final Sizes sizes = new Sizes();

    @TempDir
    Path directory;

    private Results.Entry trial(Contender contender, int times) {
        return new Results(directory)
                .entry(Kind.PGBENCH, Kind.PGBENCH.size(sizes, times), Results.system(contender, sizes), false);
    }

    private void save(Contender contender, int times, Figure figure, double value) {
        Results.Entry trial = trial(contender, times);
        trial.save(figure, value, "");
        trial.saveCheck(true);
    }

    private Scoreboard scoreboard() {
        return new Scoreboard(new Results(directory).read(), sizes);
    }

    @Test
    void judgesSpeedsAndTimesEachTheRightWayRound() {
        save(Contender.STREAMHOUSE, 1, Figure.COPY, 600);
        save(Contender.STOCK, 1, Figure.COPY, 100);
        save(Contender.POSTGRES, 1, Figure.COPY, 2_400);
        save(Contender.STREAMHOUSE, 1, Figure.AGGREGATE, 30);
        save(Contender.STOCK, 1, Figure.AGGREGATE, 2_400);
        save(Contender.PARQUET, 1, Figure.AGGREGATE, 5);

        assertThat(scoreboard().scores()).extracting(Scoreboard.Score::margin).containsExactly(2.0, 0.5, 4.0, 0.25);
        assertThat(scoreboard().text())
                .containsPattern("6 +\\| >= 3 x stock's speed +\\| met")
                .containsPattern("6 +\\| <= 1.50 x parquet's time +\\| MISSED");
    }

    @Test
    void halfTheRateOnTenTimesTheRowsIsTwentyTimesTheTime() {
        save(Contender.STREAMHOUSE, 1, Figure.COPY, 600);
        save(Contender.STREAMHOUSE, 10, Figure.COPY, 300);

        assertThat(scoreboard().scores()).extracting(Scoreboard.Score::margin).containsExactly(11 / 20.0);
        assertThat(scoreboard().text()).contains("not measured");
    }

    @Test
    void takesTheLatestFigureAndNoneAfterAWrongAnswer() {
        save(Contender.STREAMHOUSE, 1, Figure.LOOKUP, 5);
        save(Contender.STREAMHOUSE, 1, Figure.LOOKUP, 40);
        assertThat(scoreboard().scores()).extracting(Scoreboard.Score::margin).containsExactly(0.5);

        Results.Entry wrong = trial(Contender.STREAMHOUSE, 1);
        wrong.save(Figure.LOOKUP, 1, "");
        assertThat(scoreboard().text()).contains("answers not checked");
        wrong.saveCheck(false);
        assertThat(scoreboard().scores()).isEmpty();
    }

    @Test
    void refusesANewerFormat() throws IOException {
        Files.writeString(directory.resolve("results.tsv"), "streamhouse peers 2\n");

        assertThatThrownBy(() -> new Results(directory)).hasMessageContaining("is not in format 1");
    }
}
