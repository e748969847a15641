package io.streamhouse.server.fuzz;

import com.sun.management.ThreadMXBean;
import io.streamhouse.server.load.LoadTarget;
import io.streamhouse.server.postgres.WireTarget;
import io.streamhouse.server.prometheus.RemoteWriteTarget;
import io.streamhouse.server.redis.RequestTarget;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;

/** Jazzer's entry. An input's first byte chooses the target, so that one process serves them all. */
public final class Targets {
    static final List<Target> ALL = List.of(
            new SqlTarget(),
            new WireTarget(),
            new RequestTarget(),
            new FramesTarget(),
            new LoadTarget(),
            new PgOutputTarget(),
            new PromqlTarget(),
            new RemoteWriteTarget(),
            new MySqlStatementTarget(),
            new KqlTarget());

    private static final long FREE_BYTES = 8 << 20;
    private static final long BYTES_FOR_A_BYTE = 16 << 10;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Targets() {}

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        if (bytes.length == 0 || Byte.toUnsignedInt(bytes[0]) >= ALL.size()) {
            return;
        }
        Target target = ALL.get(bytes[0]);
        byte[] input = Arrays.copyOfRange(bytes, 1, bytes.length);
        long allowed = FREE_BYTES + BYTES_FOR_A_BYTE * input.length;
        // The first run may have loaded classes.
        if (allocated(target, input) > allowed && allocated(target, input) > allowed) {
            throw new AssertionError(target.getClass().getSimpleName() + " allocates more than its input justifies");
        }
    }

    private static long allocated(Target target, byte[] input) throws IOException {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        target.run(input);
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }
}
