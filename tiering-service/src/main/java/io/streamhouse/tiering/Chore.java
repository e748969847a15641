package io.streamhouse.tiering;

/** Something that a thread of the service does when it is due. The {@link Agenda}'s lock is held for all but {@link #run}. */
interface Chore {
    long NEVER = Long.MAX_VALUE;

    /** The threads that run a chore. */
    enum Lane {
        WRITERS,
        SMALL_COMPACTIONS,
        LARGE_COMPACTIONS
    }

    /**
     * When and how a chore wants to run, in milliseconds on the {@link Agenda}'s clock.
     *
     * @param deadline of the chores that are due, the one with the earliest goes first
     * @param heavy whether it may hold its thread for long
     * @param awaited whether someone waits for it, so that no budget may hold it back
     */
    record Slot(long due, long deadline, boolean heavy, boolean awaited) {}

    Lane lane();

    /** Not asked while it runs. {@code queueMillis} is how long the writers need for all the tables that have changed. */
    Slot slot(long queueMillis);

    /** What it adds to {@code queueMillis}. Not asked while it runs. */
    default long pendingMillis() {
        return 0;
    }

    /** Returns whether the chore is over for good. Deals with its own failures. */
    boolean run(long queueMillis);
}
