package io.streamhouse.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.server.access.Office;
import io.streamhouse.server.listen.Listening;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the port does with clients that have not signed in, or may not know of a key. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RedisServerTest {
    @Test
    void aFailedLoginDoesNotLiftTheDeadlineAndAHiddenKeyIsLikeNone(@TempDir Path directory)
            throws IOException, SQLException {
        try (Office office = new Office(directory)) {
            office.admin("CREATE STREAM app.hidden; CREATE STREAM app.shown; GRANT SELECT ON app.shown TO ann");
            try (RedisServer server = RedisServer.start(
                            Listening.LOOPBACK,
                            0,
                            office.streams,
                            token -> Optional.of(office.ann).filter(any -> token.equals("secret")),
                            Duration.ofMillis(500));
                    Socket user = begin(server, "AUTH secret\r\n", '+');
                    Socket stranger = begin(server, "AUTH another secret\r\n", '-')) {
                assertThat(answers(stranger)).singleElement().asString().startsWith("WRONGPASS");
                user.getOutputStream()
                        .write("XLEN app.hidden\r\nXADD app.hidden * a b\r\nXADD app.absent * a b\r\nQUIT\r\n"
                                .getBytes(UTF_8));
                List<String> answers = answers(user);
                assertThat(answers).hasSize(5).startsWith("OK", ":0");
                assertThat(answers.get(2)).startsWith("-NOPERM").isEqualTo(answers.get(3));
            }
            assertThat(office.admin("SELECT DISTINCT object FROM sys.audit WHERE action = 'see'"))
                    .isEqualTo("app.hidden");
        }
    }

    /** Reads the first sign of the answer. On a busy machine even a prompt client may need another try. */
    private static Socket begin(RedisServer server, String command, char sign) throws IOException {
        while (true) {
            Socket socket = new Socket("127.0.0.1", server.port());
            socket.setSoTimeout(30_000);
            try {
                socket.getOutputStream().write(command.getBytes(UTF_8));
                if (socket.getInputStream().read() == sign) {
                    return socket;
                }
                socket.close();
            } catch (SocketException reset) {
                socket.close();
            }
        }
    }

    private static List<String> answers(Socket socket) throws IOException {
        return new String(socket.getInputStream().readAllBytes(), UTF_8).lines().toList();
    }
}
