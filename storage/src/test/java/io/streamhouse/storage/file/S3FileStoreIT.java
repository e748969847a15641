package io.streamhouse.storage.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.streamhouse.sandbox.SeaweedFs;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The contract on a real S3 server, and its faults. */
class S3FileStoreIT extends FileStoreContract {
    private static SeaweedFs server;
    private static FileStore files;

    private final String root = "s3://" + SeaweedFs.BUCKET + "/" + UUID.randomUUID();

    @BeforeAll
    static void start() {
        server = SeaweedFs.start();
        files = connect(server.endpoint(), server.secretKey());
    }

    @AfterAll
    static void stop() throws IOException {
        files.close();
        server.close();
    }

    private static FileStore connect(String endpoint, String secretKey) {
        return new RoutingFileStore(new S3Settings(endpoint, SeaweedFs.REGION, true, server.accessKey(), secretKey));
    }

    @Override
    FileStore files() {
        return files;
    }

    @Override
    String root() {
        return root;
    }

    @Test
    void aFolderMayHaveMoreFilesThanOnePageOfAListing() throws IOException {
        for (int file = 0; file < 1005; file++) {
            files.replace(root + "/" + file, new byte[0]);
        }
        assertThat(list(root)).hasSize(1005).doesNotHaveDuplicates();
        files.deleteFolder(root);
        assertThat(list(root)).isEmpty();
    }

    @Test
    void aWrongKeyOrBucketIsNamedWithoutSecrets() throws IOException {
        try (FileStore refused = connect(server.endpoint(), "wrong")) {
            assertThatThrownBy(() -> refused.replace(root + "/file", new byte[1]))
                    .hasMessage("Could not write " + root + "/file: S3 answered 403 SignatureDoesNotMatch")
                    .hasNoCause();
            assertThatThrownBy(() -> refused.find(root + "/file")).hasMessageContaining("403");
        }
        assertThatThrownBy(() -> files.open("s3://elsewhere/file"))
                .isNotInstanceOf(NoSuchFileException.class)
                .hasMessageContaining("NoSuchBucket");
        assertThatThrownBy(() -> files.open("s3://key:hush@lake/file")).hasMessageNotContaining("hush");
    }

    @Test
    void aFileThatIsReplacedWhileItIsReadIsNotMixedUp() throws IOException {
        files.replace(root + "/file", randomBytes(1_000_000));
        try (SeekableByteChannel file = files.open(root + "/file")) {
            files.replace(root + "/file", new byte[1_000_000]);
            assertThatThrownBy(() -> file.position(900_000).read(ByteBuffer.allocate(1)))
                    .hasMessageContaining("412");
        }
    }

    @Test
    void anOutageFailsCallsLeavesNoPartialFileAndPasses() throws IOException {
        files.replace(root + "/before", new byte[] {7});
        OutputStream cutOff = files.create(root + "/cut-off");
        byte[] part = new byte[S3Upload.PART_BYTES + 1];
        cutOff.write(part);
        server.stop();
        try {
            assertThatThrownBy(() -> cutOff.write(part)).hasMessageStartingWith("Could not write " + root);
            assertThatThrownBy(() -> files.open(root + "/before")).isExactlyInstanceOf(IOException.class);
        } finally {
            server.restart();
        }
        assertThatThrownBy(cutOff::close).isInstanceOf(IOException.class);
        assertThat(list(root)).containsExactly(root + "/before");
        assertThat(read(root + "/before")).containsExactly(7);
    }

    /** No real server can be told to store a file and then fail, so this one stands in. */
    @Test
    void aCreatorWhoseAnswerWasLostStillLearnsThatItWon() throws IOException {
        String header = "x-amz-meta-streamhouse-creator";
        AtomicReference<String> stored = new AtomicReference<>();
        HttpServer flaky = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        flaky.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            if (exchange.getRequestMethod().equals("HEAD")) {
                exchange.getResponseHeaders().add(header, stored.get());
                exchange.sendResponseHeaders(200, -1);
            } else {
                exchange.sendResponseHeaders(
                        stored.compareAndSet(null, exchange.getRequestHeaders().getFirst(header)) ? 500 : 412, -1);
            }
            exchange.close();
        });
        flaky.start();
        try (FileStore store = connect("http://127.0.0.1:" + flaky.getAddress().getPort(), "secret")) {
            assertThat(store.createIfAbsent(root + "/file", new byte[1])).isTrue();
            assertThat(store.createIfAbsent(root + "/file", new byte[1])).isFalse();
        } finally {
            flaky.stop(0);
        }
    }
}
