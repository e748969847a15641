package io.streamhouse.server.redis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One command as it arrived.
 *
 * @param bytes about how much memory it takes
 * @param refusal its reply, if it could not be read
 * @param last whether nothing after it can be read either
 */
record Request(Arguments words, long bytes, @Nullable RedisError refusal, boolean last) {
    static Request refused(RedisError refusal, boolean last) {
        return new Request(new Arguments(List.of()), RequestDecoder.BYTES_OF_A_WORD, refusal, last);
    }
}
