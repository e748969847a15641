package io.streamhouse.catalog.read;

/**
 * Who asks, and in which workspace.
 *
 * @param job the id of the continuous object whose job asks in its owner's name, or 0
 * @param token the id of the stored token that it came with, or 0; a connection lasts no longer than that
 */
public record Principal(String name, String workspace, long job, long token) {
    public Principal(String name, String workspace, long job) {
        this(name, workspace, job, 0);
    }

    public Principal(String name, String workspace) {
        this(name, workspace, 0);
    }

    /** Whether it may be there is decided at each use. */
    public Principal in(String other) {
        return new Principal(name, other, job, token);
    }
}
