package io.streamhouse.server.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.zip.ZipEntry;

/**
 * What a backup holds. The backup is a ZIP file with this as its last entry.
 *
 * @param id is like no other backup's
 * @param created in ISO 8601
 * @param directory the data directory's path, which its files name
 * @param folders those of lake tables that are outside it, by the numbers in the entries' names
 * @param digest of the other entries' names and checksums
 */
public record Manifest(
        int format,
        String id,
        String created,
        String directory,
        List<String> folders,
        long files,
        long bytes,
        String digest) {
    static final int FORMAT = 1;
    static final String ENTRY = "backup.json";
    /** Before the path of each file and folder of the data directory. Such an entry's comment is its permissions. */
    static final String DATA = "data/";
    /** Before a folder's number, a slash and the path of a file in it. */
    static final String LAKE = "lake/";

    public Manifest {
        folders = List.copyOf(folders);
    }

    /** Adds entries up, in their order. */
    static final class Tally {
        private final MessageDigest digest;
        private long files;
        private long bytes;

        Tally() {
            try {
                digest = MessageDigest.getInstance("SHA-256");
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException(e);
            }
        }

        void add(ZipEntry entry) {
            digest.update(
                    (entry.getName() + "\0" + Objects.toString(entry.getComment(), "") + "\0" + entry.getCrc() + "\0")
                            .getBytes(UTF_8));
            files += entry.isDirectory() ? 0 : 1;
            bytes += entry.getSize();
        }

        Manifest manifest(String id, String created, String directory, List<String> folders) {
            return new Manifest(
                    FORMAT,
                    id,
                    created,
                    directory,
                    folders,
                    files,
                    bytes,
                    HexFormat.of().formatHex(digest.digest()));
        }
    }
}
