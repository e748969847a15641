package io.streamhouse.server.control;

import org.apache.flink.runtime.jobgraph.JobGraph;

/** A job that should run. Jobs are told apart by their subjects. */
interface Job {
    String name();

    String kind();

    /** The catalog's id of the source or object that it serves, or 0. */
    long subjectId();

    /** Whether making its graph may take long, so that it has to wait its turn. */
    boolean slowToBuild();

    /** Called for each start. */
    JobGraph build(boolean afresh);

    /** Loads what a build needs, and harms nothing while the job runs. */
    default void rehearse() {}

    /** Whether the start after this failure should do without the job's state. */
    boolean startsAfresh(Throwable failure, int failures);
}
