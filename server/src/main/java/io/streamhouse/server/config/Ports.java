package io.streamhouse.server.config;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;

/** The ports that follow from {@code --port}, on one machine and in a cluster alike. The first is that of HTTP. */
public record Ports(int first) {
    public static final int USUAL_FIRST = 7480;
    public static final int COUNT = 20;
    public static final int ZOOKEEPER_OFFSET = 10;

    private static final int HIGHEST_FIRST = 0x10000 - COUNT;

    public Ports {
        if (first < 1 || first > HIGHEST_FIRST) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "--port " + first + " is not between 1 and " + HIGHEST_FIRST,
                    "Give the first of " + COUNT + " free ports, such as " + USUAL_FIRST + ".");
        }
    }

    public int postgres() {
        return first + 1;
    }

    public int flight() {
        return first + 2;
    }

    public int gateway() {
        return first + 3;
    }

    public int flinkWeb() {
        return first + 4;
    }

    public int redis() {
        return first + 5;
    }

    public int internalHttp() {
        return first + 6;
    }

    /** Where a leader of several servers runs the protocol, behind the relays of them all. */
    public int internalPostgres() {
        return first + 7;
    }

    public int internalFlight() {
        return first + 8;
    }

    public int internalRedis() {
        return first + 9;
    }

    /** An embedded Fluss takes this one and the two after it. */
    public int zooKeeper() {
        return first + ZOOKEEPER_OFFSET;
    }

    public int coordinator() {
        return first + 11;
    }

    public int tablet() {
        return first + 12;
    }

    public int zooKeeperQuorum() {
        return first + 13;
    }

    public int zooKeeperElection() {
        return first + 14;
    }

    public int jobManager() {
        return first + 15;
    }

    public int flinkBlobs() {
        return first + 16;
    }

    public int taskManager() {
        return first + 17;
    }

    public int flinkData() {
        return first + 18;
    }

    public int flinkMetrics() {
        return first + 19;
    }
}
