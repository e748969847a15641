package io.streamhouse.sql.syntax;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When a continuous query's rows are written.
 *
 * @param every only with {@link Mode#EVERY}
 */
public record Emit(Mode mode, @Nullable Duration every) {
    /** The names are stored. */
    public enum Mode {
        /** The statement has no such clause. */
        UNSAID,
        ON_WATERMARK,
        ON_CHANGE,
        EVERY
    }

    /** Whether a window's rows show before it closes. */
    public boolean early() {
        return mode == Mode.ON_CHANGE || mode == Mode.EVERY;
    }
}
