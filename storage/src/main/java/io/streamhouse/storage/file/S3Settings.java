package io.streamhouse.storage.file;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * How to reach S3.
 *
 * @param endpoint of a server other than Amazon's, such as {@code http://127.0.0.1:8333}
 * @param region if null, us-east-1 when there are keys or an endpoint, and otherwise what the AWS SDK finds
 * @param pathStyle puts the bucket in the path, not the host name, as most other servers want
 * @param accessKey if null, credentials come from where the AWS SDK looks by default
 */
public record S3Settings(
        @Nullable String endpoint,
        @Nullable String region,
        boolean pathStyle,
        @Nullable String accessKey,
        @Nullable String secretKey)
        implements Serializable {
    /** Amazon's S3, with the region and credentials of the machine. */
    public static final S3Settings DEFAULTS = new S3Settings(null, null, false, null, null);

    private static final long serialVersionUID = 1L;

    public S3Settings {
        if ((accessKey == null) != (secretKey == null)
                || (accessKey != null && accessKey.isBlank())
                || (secretKey != null && secretKey.isBlank())) {
            throw invalid("S3 needs both an access key and a secret key, or neither", "Set both, or remove both.");
        }
        if (region != null && !region.matches("[A-Za-z0-9-]+")) {
            throw invalid("The S3 region is not a region's name", "Write it like eu-west-1.");
        }
        if (endpoint != null && !isServerAddress(endpoint)) {
            // Not repeated, since it may hold a password.
            throw invalid(
                    "The S3 endpoint is not a server's address", "Write it like https://host:port, without keys.");
        }
    }

    private static boolean isServerAddress(String endpoint) {
        try {
            URI uri = new URI(endpoint);
            return ("http".equals(uri.getScheme()) || "https".equals(uri.getScheme()))
                    && uri.getHost() != null
                    && uri.getUserInfo() == null
                    && uri.getQuery() == null;
        } catch (URISyntaxException malformed) {
            return false;
        }
    }

    private static StreamhouseException invalid(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_OPTION, message, hint);
    }

    /** Without the keys. */
    @Override
    public String toString() {
        return "S3Settings[endpoint=" + endpoint + ", region=" + region + ", pathStyle=" + pathStyle + "]";
    }
}
