package io.streamhouse.storage.file;

import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.function.Supplier;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** An {@code s3://} location, taken apart. The key is the text after the bucket as it stands, with no escapes. */
record S3Object(String bucket, String key) {
    static final String SCHEME = "s3://";

    static S3Object parse(String location) throws IOException {
        String[] parts = location.startsWith(SCHEME)
                ? location.substring(SCHEME.length()).split("/", 2)
                : null;
        if (parts == null || !parts[0].matches("[A-Za-z0-9._-]+")) {
            throw new IOException("An S3 location is written s3://bucket/path");
        }
        return new S3Object(parts[0], parts.length == 1 ? "" : parts[1]);
    }

    /** What the keys below this, as a folder, start with. */
    String prefix() {
        return key.isEmpty() || key.endsWith("/") ? key : key + "/";
    }

    /** Makes a request, and says in one line what went wrong. */
    <T> T call(String verb, Supplier<T> request) throws IOException {
        try {
            return request.get();
        } catch (NoSuchKeyException missing) {
            throw new NoSuchFileException(toString());
        } catch (AbortedException interrupt) {
            throw new InterruptedIOException("Interrupted while waiting for S3 to " + verb + " " + this);
        } catch (SdkException | UncheckedIOException failure) {
            IOException described = new IOException("Could not " + verb + " " + this + ": " + reason(failure));
            // Not as the cause, since users are shown the innermost one. A server's words may repeat the access key.
            if (!(failure instanceof S3Exception)) {
                described.addSuppressed(failure);
            }
            throw described;
        }
    }

    private static String reason(RuntimeException failure) {
        if (failure instanceof S3Exception refusal) {
            String code = refusal.awsErrorDetails() == null
                    ? null
                    : refusal.awsErrorDetails().errorCode();
            return "S3 answered " + refusal.statusCode() + (code == null ? "" : " " + code);
        }
        String message = StreamhouseException.describe(failure);
        return message.startsWith("Unable to load credentials") ? "no S3 credentials were found" : message;
    }

    @Override
    public String toString() {
        return SCHEME + bucket + "/" + key;
    }
}
