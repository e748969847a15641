package io.streamhouse.server.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.apache.flink.api.common.JobID;

/**
 * Makes Flink's job ids, which say all that a new leader must know of a job: whose it is, what it was made with, what it serves,
 * and the number of its start. Two leaders that make the same start choose the same id, and Flink refuses the second.
 *
 * @param owner the same for all servers of one catalog
 * @param edition differs between builds, and between settings that jobs carry
 */
public record JobIds(int owner, int edition) {
    private static final int NUMBER_BITS = 24;
    private static final int NUMBER_MASK = (1 << NUMBER_BITS) - 1;

    /** Neither text can be told from the ids. */
    public static JobIds of(String secret, String edition) {
        return new JobIds(digest(secret), digest(secret + edition));
    }

    private static int digest(String text) {
        try {
            return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)))
                    .getInt();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    JobID id(long subject, int number) {
        return new JobID(
                ((long) owner << Integer.SIZE) | Integer.toUnsignedLong(edition),
                (subject << NUMBER_BITS) | (number & NUMBER_MASK));
    }

    boolean owns(JobID id) {
        return (int) (id.getLowerPart() >> Integer.SIZE) == owner;
    }

    boolean isCurrent(JobID id) {
        return (int) id.getLowerPart() == edition;
    }

    static long subject(JobID id) {
        return id.getUpperPart() >>> NUMBER_BITS;
    }

    static int number(JobID id) {
        return (int) id.getUpperPart() & NUMBER_MASK;
    }
}
