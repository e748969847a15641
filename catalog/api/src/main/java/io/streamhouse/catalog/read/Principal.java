package io.streamhouse.catalog.read;

/**
 * Who asks, and in which workspace.
 *
 * @param job the id of the continuous object whose job asks in its owner's name, or 0
 */
public record Principal(String name, String workspace, long job) {
    public Principal(String name, String workspace) {
        this(name, workspace, 0);
    }
}
