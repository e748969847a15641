package io.streamhouse.tiering;

import static org.assertj.core.api.Assertions.assertThat;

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

    private void add(String name, long due, long deadline) {
        agenda.add(new Chore() {
            @Override
            public Lane lane() {
                return Lane.WRITERS;
            }

            @Override
            public Slot slot(long queueMillis) {
                return new Slot(due, deadline, false, false);
            }

            @Override
            public boolean run(long queueMillis) {
                ran.add(name);
                if (name.equals("last")) {
                    agenda.close();
                }
                return true;
            }
        });
    }
}
