package io.streamhouse.sandbox;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Who servers run as: this user, or {@code nobody} in place of root, which Postgres refuses. */
final class ServerUser {
    static final String NOBODY = "nobody";
    private static final Duration LIMIT = Duration.ofMinutes(1);
    private static final boolean ROOT = id("-u").equals("0");

    private ServerUser() {}

    static boolean replacesRoot() {
        return ROOT;
    }

    /** What to put before a command to run it as that user. */
    static List<String> prefix() {
        if (!ROOT) {
            return List.of();
        }
        if (Program.onPath("setpriv").isPresent()) {
            return List.of("setpriv", "--reuid=" + id("-u", NOBODY), "--regid=" + id("-g", NOBODY), "--clear-groups");
        }
        return List.of("su", "-s", "/bin/sh", "-c", "exec \"$0\" \"$@\"", "--", NOBODY);
    }

    /** The output of a command run as that user, if it succeeds. */
    static Optional<String> attempt(List<String> command) {
        Program program = Program.start(prefix(), command.get(0), command, Map.of(), "KILL");
        return program.await(LIMIT) == 0 ? Optional.of(program.output()) : Optional.empty();
    }

    private static String id(String... arguments) {
        List<String> command =
                Stream.concat(Stream.of("id"), Stream.of(arguments)).toList();
        return Program.start(command, Map.of(), "KILL").finish(LIMIT).strip();
    }
}
