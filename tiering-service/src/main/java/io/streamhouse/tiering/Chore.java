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
     * @param earliest how far it may be brought forward, to make room for the chores due after it
     * @param deadline of the chores that are due, the one with the earliest goes first
     * @param workMillis how long it is expected to hold up others
     * @param heavy whether it may hold its thread for long
     * @param awaited whether someone waits for it, so that no budget may hold it back
     */
    record Slot(long due, long earliest, long deadline, long workMillis, boolean heavy, boolean awaited) {
        /** Neither heavy nor ever brought forward. */
        static Slot at(long due, long deadline, boolean awaited) {
            return new Slot(due, due, deadline, 0, false, awaited);
        }
    }

    Lane lane();

    /** Not asked while it runs. */
    Slot slot();

    /**
     * Deals with its own failures.
     *
     * @param early whether it has been brought forward
     * @return whether the chore is over for good
     */
    boolean run(boolean early);
}
