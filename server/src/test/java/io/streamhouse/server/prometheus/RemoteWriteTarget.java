package io.streamhouse.server.prometheus;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sandbox.RemoteWriteBody;
import io.streamhouse.server.fuzz.Target;
import java.util.List;

/** The body of a remote write, and the message within it. */
public final class RemoteWriteTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        RemoteWriteBody body = new RemoteWriteBody()
                .add(List.of("__name__", "up", "job", "é"), -1, 15_000, 1, RemoteWriteBody.STALE)
                .addHistogram(List.of("__name__", "wait"));
        return List.of(body.bytes(), body.message());
    }

    @Override
    public void run(byte[] input) {
        for (byte[] body : List.of(input, RemoteWriteBody.packed(input))) {
            try {
                WriteRequest.decode(body)
                        .series()
                        .forEach(series -> series.labels().json());
            } catch (StreamhouseException refusal) {
                Target.requireClear(refusal);
            }
        }
    }
}
