package io.streamhouse.server.fluss;

import io.streamhouse.storage.file.S3FileStore;
import io.streamhouse.storage.file.S3Settings;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.fs.FileSystem;
import org.apache.fluss.fs.FileSystemPlugin;
import org.jspecify.annotations.Nullable;

/** S3 for Fluss's snapshots, through the client that the lake uses. Public only for the service loader. */
public final class S3FileSystemPlugin implements FileSystemPlugin {
    private static final String ENDPOINT = "endpoint";
    private static final String REGION = "region";
    private static final String PATH_STYLE = "path-style";
    private static final String ACCESS_KEY = "access-key";
    private static final String SECRET_KEY = "secret-key";

    /** Apart from the server's options, which its clients can ask for. */
    static Configuration options(S3Settings s3) {
        Map<String, @Nullable String> values = new HashMap<>();
        values.put(ENDPOINT, s3.endpoint());
        values.put(REGION, s3.region());
        values.put(PATH_STYLE, Boolean.toString(s3.pathStyle()));
        values.put(ACCESS_KEY, s3.accessKey());
        values.put(SECRET_KEY, s3.secretKey());
        values.values().removeIf(Objects::isNull);
        return Configuration.fromMap(values);
    }

    @Override
    public String getScheme() {
        return "s3";
    }

    @Override
    public FileSystem create(URI uri, Configuration options) {
        Map<String, String> values = options.toMap();
        return new SnapshotFiles(
                uri,
                new S3FileStore(new S3Settings(
                        values.get(ENDPOINT),
                        values.get(REGION),
                        Boolean.parseBoolean(values.get(PATH_STYLE)),
                        values.get(ACCESS_KEY),
                        values.get(SECRET_KEY))));
    }
}
