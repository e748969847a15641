import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Takes a URL, its SHA-512 and a file to write, so that mvnw needs nothing but a JDK. */
final class Download {
    public static void main(String[] arguments) throws NoSuchAlgorithmException {
        try {
            URLConnection connection = URI.create(arguments[0]).toURL().openConnection();
            connection.setConnectTimeout(30_000);
            connection.setReadTimeout(60_000);
            try (InputStream input = connection.getInputStream()) {
                byte[] bytes = input.readNBytes(64 << 20);
                byte[] digest = MessageDigest.getInstance("SHA-512").digest(bytes);
                if (!HexFormat.of().formatHex(digest).equals(arguments[1])) {
                    throw new IOException("its checksum is wrong");
                }
                Files.write(Path.of(arguments[2]), bytes);
            }
        } catch (IOException e) {
            System.err.println("Error: could not fetch Maven (" + e + "). Install it, or set MVNW_REPOURL to a mirror.");
            System.exit(1);
        }
    }
}
