package io.streamhouse.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AgendaTest {
    private final Agenda agenda = new Agenda(TieringSettings.DEFAULT);
    private final List<String> ran = new ArrayList<>();

    @Test
    void ofTheChoresThatAreDueTheNearestDeadlineGoesFirst() {
        add("relaxed", 0, 900);
        add("not due", Chore.NEVER, 1);
        add("last", 0, 5_000);
        add("pressed", 0, 100);
        agenda.serve(Chore.Lane.WRITERS);
        assertThat(ran).containsExactly("pressed", "relaxed", "last");
    }

    @Test
    void aChoreIsBroughtForwardOnlyToMakeRoomForOthers() {
        long hour = Duration.ofHours(1).toMillis();
        add("has time", new Chore.Slot(100 * hour, 0, 0, hour, false, false));
        add("crowded", new Chore.Slot(2 * hour, hour, 3, 1, false, false));
        add("slow", new Chore.Slot(hour, 0, 2, 8 * hour, false, false));
        add("last", 0, 5_000);
        agenda.serve(Chore.Lane.WRITERS);
        assertThat(ran).containsExactly("slow, early", "last");
    }

    private void add(String name, long due, long deadline) {
        add(name, Chore.Slot.at(due, deadline, false));
    }

    private void add(String name, Chore.Slot slot) {
        agenda.add(new Chore() {
            @Override
            public Lane lane() {
                return Lane.WRITERS;
            }

            @Override
            public Slot slot() {
                return slot;
            }

            @Override
            public boolean run(boolean early) {
                ran.add(early ? name + ", early" : name);
                if (name.equals("last")) {
                    agenda.close();
                }
                return true;
            }
        });
    }
}
