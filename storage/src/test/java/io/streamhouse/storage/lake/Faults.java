package io.streamhouse.storage.lake;

/** Fails one of the coming steps of a store or a catalog, or all from there on, and counts how often it has. */
public final class Faults {
    private long stepsUntilFault = -1;
    private boolean lasting;
    private int fired;

    /** Lets this many steps pass, and fails the next. */
    public synchronized void failOnceAfter(long steps) {
        stepsUntilFault = steps;
        lasting = false;
    }

    /** Lets this many steps pass, and fails all the rest: nothing can be tidied up, as after a crash. */
    public synchronized void failFrom(long steps) {
        stepsUntilFault = steps;
        lasting = true;
    }

    public synchronized void heal() {
        stepsUntilFault = -1;
    }

    public synchronized int fired() {
        return fired;
    }

    /** Whether this step fails. */
    synchronized boolean step() {
        if (stepsUntilFault != 0) {
            stepsUntilFault = Math.max(-1, stepsUntilFault - 1);
            return false;
        }
        fired++;
        stepsUntilFault = lasting ? 0 : -1;
        return true;
    }
}
