package io.streamhouse.server.flink;

import io.streamhouse.catalog.Json;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.S3FileStore;
import io.streamhouse.storage.file.S3Settings;
import java.io.IOException;
import java.net.URI;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import org.jspecify.annotations.Nullable;

/** Gives Flink {@code s3://}, if its options ask for that. Flink finds this class as a service, and prefers a plug-in of its own. */
public final class StoreFileSystems implements FileSystemFactory {
    /** Flink's pages and logs hide the value of a key that has this last word. */
    private static final ConfigOption<String> SETTINGS =
            ConfigOptions.key("streamhouse.s3.secret").stringType().noDefaultValue();

    private @Nullable FileStore files;

    /** None unless the location is on S3. */
    public static Configuration options(String location, S3Settings s3) {
        return location.startsWith("/") ? new Configuration() : new Configuration().set(SETTINGS, Json.write(s3));
    }

    @Override
    public String getScheme() {
        return "s3";
    }

    @Override
    public void configure(Configuration options) {
        files = options.getOptional(SETTINGS)
                .map(text -> new S3FileStore(Json.read(text, S3Settings.class)))
                .orElse(null);
    }

    @Override
    public FileSystem create(URI uri) throws IOException {
        if (files == null) {
            throw new UnsupportedFileSystemSchemeException("This Flink has no file system for s3://");
        }
        return new StoreFileSystem(files, URI.create("s3://" + uri.getAuthority() + "/"));
    }
}
