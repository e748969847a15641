package io.streamhouse.server;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.objects.JobSite;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** What jobs are made with. A job of another edition is replaced, which is all that an upgrade needs. */
final class Edition {
    private Edition() {}

    /** It holds secrets. */
    static String of(Config config, JobSite site, Object... more) {
        CatalogEndpoint server = site.endpoint("");
        return build()
                + Json.write(Arrays.asList(
                        server.cluster(),
                        server.authorities(),
                        site.location(""),
                        config.s3(),
                        config.tiering().toString(),
                        config.egress().toString(),
                        config.webhooks().toString(),
                        more));
    }

    /** The name of every jar, and the contents of our own. */
    private static String build() {
        StringBuilder text = new StringBuilder();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            File file = new File(entry);
            text.append(file.getName());
            if (file.getName().startsWith("streamhouse-") && file.isFile()) {
                try (ZipFile jar = new ZipFile(file)) {
                    text.append(jar.stream().mapToLong(ZipEntry::getCrc).sum());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        return text.toString();
    }
}
