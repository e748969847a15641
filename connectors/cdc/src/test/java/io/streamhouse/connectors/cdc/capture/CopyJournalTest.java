package io.streamhouse.connectors.cdc.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.TablePoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class CopyJournalTest {
    /** Each writer holds changes for a few cuts, and dies after a mark whose cut was never made. */
    @Property(seed = "20310508", tries = 100)
    void aWriterGetsExactlyWhatWasHeldBeforeTheLastCutOrNothing(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Path folder = Files.createTempDirectory("journal");
        List<String> held = new ArrayList<>();
        Checkpoint kept = null;
        long position = 0;
        for (long epoch = 1; epoch < 6; epoch++) {
            CopyJournal journal = new CopyJournal(folder, 7, epoch);
            assertThat(journal.recover(position)).isEqualTo(Optional.ofNullable(kept));
            List<String> replayed = new ArrayList<>();
            journal.replay(bytes -> replayed.add(new String(bytes, UTF_8)));
            assertThat(replayed).isEqualTo(held);
            for (int cuts = 1 + random.nextInt(3); cuts > 0; cuts--) {
                for (int changes = random.nextInt(4); changes > 0; changes--) {
                    held.add("change " + random.nextInt());
                    journal.append(held.get(held.size() - 1).getBytes(UTF_8));
                }
                kept = kept == null || random.nextBoolean() ? checkpoint(position) : kept;
                journal.mark(++position, kept);
            }
            Path file = folder.resolve("7-" + epoch + ".journal");
            int sound = (int) Files.size(file);
            journal.append("uncut".getBytes(UTF_8));
            journal.mark(position + 1, checkpoint(-1));
            journal.close(true);

            byte[] bytes = Files.readAllBytes(file);
            bytes = Arrays.copyOf(bytes, random.nextInt(sound, bytes.length + 1));
            if (random.nextInt(4) == 0) {
                bytes[random.nextInt(sound)] ^= (byte) (1 << random.nextInt(8));
                held.clear();
                kept = null;
            }
            Files.write(file, bytes);
        }
        CopyJournal last = new CopyJournal(folder, 7, 9);
        last.recover(position);
        last.close(false);
        assertThat(folder).isEmptyDirectory();
        Files.delete(folder);
    }

    private static Checkpoint checkpoint(long rows) {
        return new Checkpoint(new TablePoint(3, rows + 1, List.of()), rows, "memo", "cursor");
    }
}
