package io.streamhouse.server.listen;

import io.streamhouse.catalog.service.lease.Lease;
import java.time.Duration;
import java.util.Optional;

/** What the ports of one of several servers need to know of who leads. No method blocks. */
public interface Leadership {
    /** How long work waits for a leader. */
    Duration HOLD = Duration.ofSeconds(30);

    /** How often waiting work looks again. */
    Duration LOOK = Duration.ofMillis(50);

    /** Whether this server leads, and runs statements now. */
    boolean servesHere();

    /** Whether some server has run statements within the time of a hold. If none has, work is refused at once. */
    boolean isWorthWaiting();

    /** Whether clients should be sent here, and the leader could be stopped in its favour. */
    default boolean isReady() {
        return isWorthWaiting();
    }

    Optional<Lease.Holder> holder();

    /** Tells the others to send no more work here, and returns how long they may take to learn of it. */
    default Duration withdraw() {
        return Duration.ZERO;
    }

    /** Whether another has taken over from the leader of that epoch, which will then do nothing more that counts. */
    default boolean isOver(long epoch) {
        return holder().filter(holder -> holder.epoch() != epoch).isPresent();
    }
}
