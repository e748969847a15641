package io.streamhouse.connectors.trino;

import static java.util.Objects.requireNonNull;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.configuration.ConfigSecuritySensitive;
import io.airlift.units.DataSize;
import io.airlift.units.MinDataSize;
import io.streamhouse.catalog.client.Authorities;
import io.streamhouse.catalog.client.CatalogEndpoint;
import jakarta.validation.constraints.AssertTrue;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A catalog's properties, in the form that Trino checks and fills. */
public final class StreamhouseConfig {
    private @Nullable URI url;
    private @Nullable String token;
    private @Nullable String caFile;
    private boolean readFiles = true;
    private DataSize splitSize = DataSize.of(32, DataSize.Unit.MEGABYTE);
    private boolean s3Enabled;

    public StreamhouseConfig() {}

    public @Nullable URI getUrl() {
        return url;
    }

    @Config("streamhouse.url")
    public StreamhouseConfig setUrl(URI url) {
        this.url = url;
        return this;
    }

    @AssertTrue(message = "streamhouse.url must be like http://host:7480")
    public boolean isUrlValid() {
        return url != null
                && url.getHost() != null
                && ("http".equals(url.getScheme()) || "https".equals(url.getScheme()));
    }

    public @Nullable String getToken() {
        return token;
    }

    @Config("streamhouse.token")
    @ConfigSecuritySensitive
    public StreamhouseConfig setToken(String token) {
        this.token = token;
        return this;
    }

    @AssertTrue(message = "streamhouse.token must be set")
    public boolean isTokenSet() {
        return token != null && !token.isBlank();
    }

    public @Nullable String getCaFile() {
        return caFile;
    }

    @Config("streamhouse.ca-file")
    @ConfigDescription("For https, the authorities to trust in place of Java's own, in PEM")
    public StreamhouseConfig setCaFile(String caFile) {
        this.caFile = caFile;
        return this;
    }

    public boolean isReadFiles() {
        return readFiles;
    }

    @Config("streamhouse.read-files")
    @ConfigDescription("Whether workers read the lake's files. If not, the server sends every row")
    public StreamhouseConfig setReadFiles(boolean readFiles) {
        this.readFiles = readFiles;
        return this;
    }

    @MinDataSize("64kB")
    public DataSize getSplitSize() {
        return splitSize;
    }

    @Config("streamhouse.split-size")
    @ConfigDescription("A larger file is read in several splits")
    public StreamhouseConfig setSplitSize(DataSize splitSize) {
        this.splitSize = splitSize;
        return this;
    }

    public boolean isS3Enabled() {
        return s3Enabled;
    }

    @Config("fs.s3.enabled")
    public StreamhouseConfig setS3Enabled(boolean s3Enabled) {
        this.s3Enabled = s3Enabled;
        return this;
    }

    CatalogEndpoint endpoint() {
        return new CatalogEndpoint(
                requireNonNull(url), requireNonNull(token), caFile == null ? null : Authorities.read(Path.of(caFile)));
    }
}
