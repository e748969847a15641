package io.streamhouse.server.redis;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Who a client is, and which protocol it speaks. */
final class Login {
    private final long id;
    private final Function<String, Optional<Principal>> tokens;
    private final Consumer<Principal> admit;
    private volatile String token = "";
    private String name = "";
    private boolean resp3;

    Login(long id, Function<String, Optional<Principal>> tokens, Consumer<Principal> admit) {
        this.admit = admit;
        this.id = id;
        this.tokens = tokens;
    }

    /** Asks about the token each time, since it may have been revoked. */
    Session session() {
        return Session.of(principal(token).orElseThrow(() -> new RedisError("NOAUTH", "Authentication required.")));
    }

    private Optional<Principal> principal(String given) {
        return given.isEmpty()
                ? Optional.empty()
                : tokens.apply(given).filter(found -> !found.workspace().isEmpty());
    }

    /** Whether the command logs in with a valid token. Any thread may ask. */
    boolean isProvedBy(Arguments words) {
        return (words.is(0, "AUTH") || words.is(0, "HELLO"))
                && IntStream.range(1, Math.min(words.size(), 8))
                        .anyMatch(at -> principal(words.text(at)).isPresent());
    }

    /** Any thread may ask. */
    boolean hasSignedIn() {
        return !token.isEmpty();
    }

    boolean speaksResp3() {
        return resp3;
    }

    Object run(String command, Arguments words) {
        if (command.equals("hello")) {
            return hello(words);
        }
        if (command.equals("auth")) {
            if (words.size() > 3) {
                throw RedisError.syntax();
            }
            authenticate(words.size() == 2 ? "default" : words.text(1), words.text(words.size() - 1));
            return Replies.OK;
        }
        session();
        if (command.equals("client|setname")) {
            name = words.shown(2);
            return Replies.OK;
        }
        return command.equals("client|id") ? id : name.isEmpty() ? Replies.Nothing.STRING : name;
    }

    private void authenticate(String user, String password) {
        admit.accept(principal(password)
                .filter(found -> user.equals("default") || user.equals(Arguments.bytesOf(found.name())))
                .orElseThrow(() -> new RedisError("WRONGPASS", "invalid username-password pair or user is disabled.")));
        token = password;
    }

    private Object hello(Arguments words) {
        long version = words.size() > 1
                ? words.number(1, "Protocol version is not an integer or out of range")
                : resp3 ? 3 : 2;
        if (version != 2 && version != 3) {
            throw new RedisError("NOPROTO", "unsupported protocol version");
        }
        String nextName = name;
        for (int at = 2; at < words.size(); at++) {
            if (words.is(at, "AUTH") && at + 2 < words.size()) {
                authenticate(words.text(at + 1), words.text(at + 2));
                at += 2;
            } else if (words.isOption(at, "SETNAME")) {
                nextName = words.shown(++at);
            } else {
                throw new RedisError("Syntax error in HELLO option '" + words.inMessage(at) + "'");
            }
        }
        session();
        name = nextName;
        resp3 = version == 3;
        return Replies.Fields.of(
                "server",
                "redis",
                "version",
                Commands.VERSION,
                "proto",
                version,
                "id",
                id,
                "mode",
                "standalone",
                "role",
                "master",
                "modules",
                List.of());
    }
}
