package io.streamhouse.connectors.flink;

import java.io.IOException;
import java.io.Serializable;

/**
 * Long-running work that Flink places, isolates and restarts. It keeps nothing in Flink's checkpoints: where it stands is
 * in the cuts and in the lake's snapshots, which are made far more often, and from which it recovers by itself.
 */
public interface Service extends Serializable {
    /** One subtask's surroundings. */
    interface Context {
        int subtask();

        int parallelism();

        /** Registers what ends the calls that an interrupt does not. It is called from another thread. */
        void onCancel(Runnable action);
    }

    /** Runs until its thread is interrupted. Ending in any other way makes Flink start it again. */
    void run(Context context) throws InterruptedException, IOException;
}
