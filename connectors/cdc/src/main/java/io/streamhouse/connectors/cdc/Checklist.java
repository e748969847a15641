package io.streamhouse.connectors.cdc;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.egress.Egress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The checks of a source, by name. A {@linkplain #strict strict} list throws at the first that fails; another goes on where it can. */
public final class Checklist {
    /** A warning does not keep a source from being created. */
    public enum State {
        PASSED,
        WARNING,
        FAILED
    }

    /** One check's outcome. */
    public record Item(
            String name,
            State state,
            @Nullable String message,
            @Nullable String hint) {}

    private final boolean strict;
    private final List<Item> items = new ArrayList<>();
    private @Nullable String underWay;

    private Checklist(boolean strict) {
        this.strict = strict;
    }

    public static Checklist strict() {
        return new Checklist(true);
    }

    /** Runs the checks to their end, or to a failure that leaves no way on. */
    public static List<Item> record(Consumer<Checklist> checks) {
        Checklist list = new Checklist(false);
        try {
            checks.accept(list);
            list.passUnderWay();
        } catch (StreamhouseException e) {
            if (Egress.refusalIn(e).isPresent()) {
                // This is the user's lack of a right, which is an error and is audited.
                throw e;
            }
            list.items.add(new Item(
                    Objects.requireNonNullElse(list.underWay, "The checks ran to their end"),
                    State.FAILED,
                    e.getMessage(),
                    e.hint()));
        }
        return List.copyOf(list.items);
    }

    /** Names a check that fails by throwing. It has passed when the next one is named. */
    public void begin(String name) {
        passUnderWay();
        underWay = name;
    }

    /** A check of how the source is set up. */
    public void require(String name, boolean holds, String otherwise, String hint) {
        passUnderWay();
        if (!holds && strict) {
            throw new StreamhouseException(ErrorCode.SOURCE_MISCONFIGURED, otherwise, hint);
        }
        items.add(holds ? new Item(name, State.PASSED, null, null) : new Item(name, State.FAILED, otherwise, hint));
    }

    public void warn(String name, String message) {
        passUnderWay();
        items.add(new Item(name, State.WARNING, message, null));
    }

    private void passUnderWay() {
        if (underWay != null) {
            items.add(new Item(underWay, State.PASSED, null, null));
            underWay = null;
        }
    }
}
