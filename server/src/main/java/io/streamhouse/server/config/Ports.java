package io.streamhouse.server.config;

/** How far after {@code --port} ZooKeeper and Fluss listen, on one machine and in a cluster alike. */
public final class Ports {
    public static final int ZOOKEEPER = 10;
    public static final int COORDINATOR = 11;
    public static final int TABLET = 12;
    public static final int ZOOKEEPER_QUORUM = 13;
    public static final int ZOOKEEPER_ELECTION = 14;

    private Ports() {}
}
