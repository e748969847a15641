package io.streamhouse.server.redis;

import io.streamhouse.server.streams.Group;
import io.streamhouse.server.streams.StreamLog;

/** The bounds on consumer groups, which are kept in memory. */
final class GroupLimits {
    private static final int MOST_GROUPS = 1000;
    private static final int MOST_CONSUMERS = 10_000;
    private static final int MOST_PENDING = 500_000;
    private static final int LONGEST_NAME = 256;

    private GroupLimits() {}

    static void requireName(String name) {
        if (name.length() > LONGEST_NAME) {
            throw new RedisError("the name of a group or a consumer has at most " + LONGEST_NAME + " bytes");
        }
    }

    static void requireGroup(StreamLog log) {
        if (log.groups().all().size() >= MOST_GROUPS) {
            throw new RedisError("a stream has at most " + MOST_GROUPS + " groups. XGROUP DESTROY removes one.");
        }
    }

    static void requireConsumer(Group group, String name) {
        requireName(name);
        if (group.members().size() >= MOST_CONSUMERS && !group.members().containsKey(name)) {
            throw new RedisError(
                    "a group has at most " + MOST_CONSUMERS + " consumers. XGROUP DELCONSUMER removes one.");
        }
    }

    static long pendingRoom(StreamLog log) {
        return MOST_PENDING
                - log.groups().all().stream()
                        .mapToLong(group -> group.pending().size())
                        .sum();
    }

    static void requirePending(StreamLog log, long more) {
        if (pendingRoom(log) < more) {
            throw new RedisError("a stream's groups have at most " + MOST_PENDING
                    + " pending entries. Acknowledge some with XACK, or read with NOACK.");
        }
    }
}
