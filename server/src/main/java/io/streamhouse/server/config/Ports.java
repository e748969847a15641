package io.streamhouse.server.config;

/** How far after {@code --port} ZooKeeper, Fluss and Flink listen, on one machine and in a cluster alike. */
public final class Ports {
    public static final int FLINK_WEB = 4;
    public static final int ZOOKEEPER = 10;
    public static final int COORDINATOR = 11;
    public static final int TABLET = 12;
    public static final int ZOOKEEPER_QUORUM = 13;
    public static final int ZOOKEEPER_ELECTION = 14;
    public static final int JOB_MANAGER = 15;
    public static final int FLINK_BLOBS = 16;
    public static final int TASK_MANAGER = 17;
    public static final int FLINK_DATA = 18;
    public static final int FLINK_METRICS = 19;

    private Ports() {}
}
