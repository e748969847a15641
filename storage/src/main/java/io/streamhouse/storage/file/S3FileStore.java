package io.streamhouse.storage.file;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteObjectsResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Files in S3, or a server like it that has conditional writes. Nothing is looked up or sent until the first call. */
public final class S3FileStore implements FileStore {
    private static final String CREATOR = "streamhouse-creator";
    private static final int CONFLICT_ATTEMPTS = 5;

    private final S3Settings settings;
    private @Nullable S3Client client;
    private boolean closed;

    public S3FileStore(S3Settings settings) {
        this.settings = settings;
    }

    private synchronized S3Client client(S3Object object) throws IOException {
        if (closed) {
            throw new IOException("The connection to S3 is closed");
        }
        if (client == null) {
            client = object.call("reach", () -> S3Clients.create(settings));
        }
        return client;
    }

    @Override
    public OutputStream create(String location) throws IOException {
        S3Object file = S3Object.parse(location);
        return new S3Upload(client(file), file);
    }

    @Override
    public boolean createIfAbsent(String location, byte[] content) throws IOException {
        S3Object file = S3Object.parse(location);
        S3Client s3 = client(file);
        String creator = UUID.randomUUID().toString();
        PutObjectRequest.Builder request =
                PutObjectRequest.builder().ifNoneMatch("*").metadata(Map.of(CREATOR, creator));
        return file.call("create", () -> {
            for (int attempt = 1; ; attempt++) {
                try {
                    S3Upload.put(s3, file, request, content, content.length);
                    return true;
                } catch (S3Exception refusal) {
                    if (refusal.statusCode() == HttpURLConnection.HTTP_PRECON_FAILED) {
                        // If an answer was lost, the SDK has tried again, and the file that is there is ours.
                        return head(s3, file)
                                .filter(found -> isCreatedBy(found, creator))
                                .isPresent();
                    }
                    // A conflict says only that another write was under way, not that it succeeded.
                    if (refusal.statusCode() != HttpURLConnection.HTTP_CONFLICT || attempt == CONFLICT_ATTEMPTS) {
                        throw refusal;
                    }
                }
            }
        });
    }

    /** Servers differ in the letter case of the name that they give back. */
    private static boolean isCreatedBy(HeadObjectResponse found, String creator) {
        return found.metadata().containsValue(creator);
    }

    @Override
    public void replace(String location, byte[] content) throws IOException {
        S3Object file = S3Object.parse(location);
        S3Client s3 = client(file);
        file.call("write", () -> S3Upload.put(s3, file, PutObjectRequest.builder(), content, content.length));
    }

    @Override
    public SeekableByteChannel open(String location) throws IOException {
        S3Object file = S3Object.parse(location);
        return S3Download.open(client(file), file);
    }

    @Override
    public Optional<Entry> find(String location) throws IOException {
        S3Object file = S3Object.parse(location);
        S3Client s3 = client(file);
        return file.call("find", () -> head(s3, file))
                .map(found -> new Entry(location, found.contentLength(), found.lastModified()));
    }

    private static Optional<HeadObjectResponse> head(S3Client s3, S3Object file) {
        try {
            return Optional.of(s3.headObject(head -> head.bucket(file.bucket()).key(file.key())));
        } catch (S3Exception refusal) {
            if (refusal.statusCode() == HttpURLConnection.HTTP_NOT_FOUND) {
                return Optional.empty();
            }
            throw refusal;
        }
    }

    @Override
    public void list(String folder, Consumer<Entry> entries) throws IOException {
        S3Object parent = S3Object.parse(folder);
        forEachPage(
                parent,
                page -> page.contents().stream()
                        // Some tools mark a folder with an empty object.
                        .filter(found -> !found.key().endsWith("/"))
                        .map(found -> new Entry(
                                new S3Object(parent.bucket(), found.key()).toString(),
                                found.size(),
                                found.lastModified()))
                        .forEach(entries));
    }

    @Override
    public void delete(String location) throws IOException {
        S3Object file = S3Object.parse(location);
        S3Client s3 = client(file);
        file.call(
                "delete",
                () -> s3.deleteObject(delete -> delete.bucket(file.bucket()).key(file.key())));
    }

    @Override
    public void deleteFolder(String folder) throws IOException {
        S3Object parent = S3Object.parse(folder);
        S3Client s3 = client(parent);
        forEachPage(parent, page -> {
            List<ObjectIdentifier> keys = page.contents().stream()
                    .map(found -> ObjectIdentifier.builder().key(found.key()).build())
                    .toList();
            DeleteObjectsResponse outcome = parent.call(
                    "delete",
                    () -> s3.deleteObjects(request -> request.bucket(parent.bucket())
                            .delete(delete -> delete.objects(keys).quiet(true))));
            if (!outcome.errors().isEmpty()) {
                throw new IOException("Could not delete all of " + parent + ": S3 answered "
                        + outcome.errors().get(0).code());
            }
        });
    }

    private interface PageReader {
        void read(ListObjectsV2Response page) throws IOException;
    }

    /** Gives the pages that are not empty. */
    private void forEachPage(S3Object folder, PageReader reader) throws IOException {
        S3Client s3 = client(folder);
        ListObjectsV2Request.Builder request =
                ListObjectsV2Request.builder().bucket(folder.bucket()).prefix(folder.prefix());
        ListObjectsV2Response page;
        do {
            page = folder.call("list", () -> s3.listObjectsV2(request.build()));
            if (!page.contents().isEmpty()) {
                reader.read(page);
            }
            request.continuationToken(page.nextContinuationToken());
        } while (Boolean.TRUE.equals(page.isTruncated()));
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (client != null) {
            client.close();
        }
    }
}
