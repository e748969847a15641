package io.streamhouse.connectors.flink.scan;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A record as JSON in Flink's state and messages. */
public record JsonState<T>(Class<T> type) implements SimpleVersionedSerializer<T> {
    private static final int VERSION = 1;

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(T value) throws IOException {
        return Json.MAPPER.writeValueAsBytes(value);
    }

    @Override
    public T deserialize(int version, byte[] bytes) throws IOException {
        if (version > VERSION) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "The state of a source has format " + version + ", and this connector reads up to " + VERSION,
                    "Use the connector that wrote it, or a newer one.");
        }
        return Json.MAPPER.readValue(bytes, type);
    }
}
