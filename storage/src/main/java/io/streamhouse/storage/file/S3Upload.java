package io.streamhouse.storage.file;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/** Writes a small file with one request and a large one in parts, holding one part at most. It appears when closed. */
final class S3Upload extends OutputStream {
    static final int PART_BYTES = 8 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(S3Upload.class);
    private static final String CONTENT_TYPE = "application/octet-stream";

    private final S3Client s3;
    private final S3Object file;
    private final List<CompletedPart> parts = new ArrayList<>();
    private byte[] buffer = new byte[16 << 10];
    private int buffered;
    private @Nullable String uploadId;
    private @Nullable String failure;
    private boolean closed;

    S3Upload(S3Client s3, S3Object file) {
        this.s3 = s3;
        this.file = file;
    }

    static PutObjectResponse put(
            S3Client s3, S3Object file, PutObjectRequest.Builder request, byte[] bytes, int length) {
        return s3.putObject(
                request.bucket(file.bucket())
                        .key(file.key())
                        .contentMD5(checksum(bytes, length))
                        .build(),
                body(bytes, length));
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if (closed || failure != null) {
            throw new IOException(failure == null ? file + " is closed" : failure);
        }
        for (int done = 0; done < length; ) {
            if (buffered == PART_BYTES) {
                send(this::uploadPart);
            } else if (buffered == buffer.length) {
                buffer = Arrays.copyOf(buffer, 2 * buffer.length);
            }
            int count = Math.min(length - done, buffer.length - buffered);
            System.arraycopy(bytes, offset + done, buffer, buffered, count);
            buffered += count;
            done += count;
        }
    }

    /** Fails if a write has, so that a file with a part missing never appears. */
    @Override
    public void close() throws IOException {
        if (failure != null) {
            throw new IOException(failure);
        }
        if (!closed) {
            closed = true;
            send(this::finish);
            buffer = new byte[0];
        }
    }

    private Object finish() {
        if (uploadId == null) {
            return put(s3, file, PutObjectRequest.builder(), buffer, buffered);
        }
        uploadPart();
        return s3.completeMultipartUpload(complete -> complete.bucket(file.bucket())
                .key(file.key())
                .uploadId(uploadId)
                .multipartUpload(upload -> upload.parts(parts)));
    }

    private CompletedPart uploadPart() {
        if (uploadId == null) {
            uploadId = s3.createMultipartUpload(
                            create -> create.bucket(file.bucket()).key(file.key()))
                    .uploadId();
        }
        int number = parts.size() + 1;
        UploadPartRequest request = UploadPartRequest.builder()
                .bucket(file.bucket())
                .key(file.key())
                .uploadId(uploadId)
                .partNumber(number)
                .contentMD5(checksum(buffer, buffered))
                .build();
        String tag = s3.uploadPart(request, body(buffer, buffered)).eTag();
        CompletedPart part =
                CompletedPart.builder().partNumber(number).eTag(tag).build();
        parts.add(part);
        buffered = 0;
        return part;
    }

    private void send(Supplier<Object> requests) throws IOException {
        try {
            file.call("write", requests);
        } catch (IOException cause) {
            failure = String.valueOf(cause.getMessage());
            abort();
            throw cause;
        }
    }

    private void abort() {
        try {
            if (uploadId != null) {
                file.call(
                        "give up writing",
                        () -> s3.abortMultipartUpload(abort ->
                                abort.bucket(file.bucket()).key(file.key()).uploadId(uploadId)));
            }
        } catch (IOException cause) {
            LOG.warn("Parts of an upload stay in the bucket. {}", cause.getMessage());
        }
    }

    /** Without a copy, and readable again for a retry. */
    private static RequestBody body(byte[] bytes, int length) {
        return RequestBody.fromContentProvider(() -> new ByteArrayInputStream(bytes, 0, length), length, CONTENT_TYPE);
    }

    /** The one checksum that every S3 server verifies. */
    private static String checksum(byte[] bytes, int length) {
        try {
            MessageDigest digest = MessageDigest.getInstance("MD5");
            digest.update(bytes, 0, length);
            return Base64.getEncoder().encodeToString(digest.digest());
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
