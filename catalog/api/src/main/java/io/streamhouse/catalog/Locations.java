package io.streamhouse.catalog;

import java.nio.file.Path;

/** Places for lake files as users write them: an absolute path, or an {@code s3://} prefix. */
public final class Locations {
    private Locations() {}

    /** Checks the value of the named option or setting, and returns it without a final slash. */
    public static String parse(String name, String text) {
        String location = text.strip().replaceFirst("^file:(//)?", "").replaceAll("/+$", "");
        if (!location.matches("/[^\\x00]+|s3://[\\w.-]+(/.*)?")) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    name + " is neither an absolute path nor an S3 address",
                    "Write '/mnt/lake' or 's3://bucket/prefix'. S3 keys belong in the settings s3.access_key and s3.secret_key.");
        }
        return location.startsWith("/") ? Path.of(location).normalize().toString() : location;
    }
}
