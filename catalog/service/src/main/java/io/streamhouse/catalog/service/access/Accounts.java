package io.streamhouse.catalog.service.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.Access;
import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules of workspaces, users, roles and tokens. The caller has checked who asks. */
public final class Accounts {
    /** The name of the token that a user is made with. */
    public static final String FIRST_TOKEN = "first";

    private static final Pattern WORKSPACE = Pattern.compile("[a-z_][a-z0-9_]{0,62}");
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.@+-]{0,62}");
    private static final int TOKEN_BYTES = 24;
    private static final int MOST_TOKENS = 100;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final CatalogStore store;
    private final Clock clock;

    public Accounts(CatalogStore store, Clock clock) {
        this.store = store;
        this.clock = clock;
    }

    public static String newToken() {
        byte[] bytes = new byte[TOKEN_BYTES];
        RANDOM.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    /** The token's user, in that user's own workspace. */
    public Optional<Principal> principal(String token) {
        Access access = store.image().access();
        return access.token(hash(token))
                .filter(found -> isValid(found, clock))
                .flatMap(found -> access.get(found.grantee(), AccessRecord.User.class)
                        .map(user -> new Principal(user.name(), user.workspace(), 0, found.id())));
    }

    static boolean isValid(AccessRecord.Token token, Clock clock) {
        return token.expiresMicros() == null || micros(clock.instant()) < token.expiresMicros();
    }

    public void createWorkspace(String name, boolean ifNotExists) {
        if (!WORKSPACE.matcher(name).matches()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "That cannot be the name of a workspace",
                    "Use up to 63 of a to z, digits and underscores.");
        }
        store.update(edit -> {
            if (edit.before().access().workspace(name).isEmpty()) {
                edit.put(new AccessRecord.Workspace(edit.nextId(), name));
            } else if (!ifNotExists) {
                throw Named.taken("workspace " + name);
            }
        });
    }

    public void dropWorkspace(String name, boolean ifExists) {
        store.update(edit -> {
            Image image = edit.before();
            Named.found(image.access().workspace(name), "workspace " + name, "sys.workspaces", ifExists)
                    .ifPresent(workspace -> {
                        requireOwn(workspace, "The workspace " + name);
                        requireNone(
                                "The workspace " + name,
                                Stream.of(
                                                image.sources().values().stream()
                                                        .filter(each ->
                                                                each.workspace().equals(name))
                                                        .map(each -> (each.isNative() ? "schema " : "source ")
                                                                + each.name()),
                                                image.objects().values().stream()
                                                        .filter(each ->
                                                                each.workspace().equals(name))
                                                        .map(ContinuousObject::toString),
                                                image.access()
                                                        .all(AccessRecord.User.class)
                                                        .filter(each ->
                                                                each.workspace().equals(name))
                                                        .map(each -> "user " + each.name()))
                                        .flatMap(each -> each));
                        image.access()
                                .all(AccessRecord.Grant.class)
                                .filter(each -> each.scope().workspace().equals(name))
                                .forEach(edit::remove);
                        image.access()
                                .all(AccessRecord.Mask.class)
                                .filter(each -> each.workspace().equals(name))
                                .forEach(edit::remove);
                        edit.remove(workspace);
                    });
        });
    }

    /** Gives the user's first token, which is not kept. */
    public String createUser(String name, String workspace, @Nullable Duration lifetime) {
        return store.decide(edit -> {
            requireFree(edit.before().access(), name);
            AccessRecord.User user = new AccessRecord.User(edit.nextId(), name, workspace);
            edit.put(user);
            return issue(edit, user, FIRST_TOKEN, lifetime);
        });
    }

    public void createRole(String name, boolean ifNotExists) {
        store.update(edit -> {
            Access access = edit.before().access();
            if (!(ifNotExists
                    && access.grantee(name)
                            .filter(AccessRecord.Role.class::isInstance)
                            .isPresent())) {
                requireFree(access, name);
                edit.put(new AccessRecord.Role(edit.nextId(), name));
            }
        });
    }

    public void dropUser(String name, boolean ifExists) {
        store.update(edit -> Named.user(edit.before().access(), name, ifExists).ifPresent(user -> {
            requireOwn(user, "The user " + user.name());
            requireNone(
                    "The user " + user.name(),
                    edit.before().objects().values().stream()
                            .filter(object -> object.owner().equals(user.name()))
                            .map(ContinuousObject::toString));
            remove(edit, user);
        }));
    }

    /** Its members may have the tables by other grants, so it does not take its policies with it. */
    public void dropRole(String name, boolean ifExists) {
        store.update(edit -> {
            Access access = edit.before().access();
            Named.role(access, name, ifExists).ifPresent(role -> {
                requireOwn(role, "The role " + role.name());
                requireNone(
                        "The role " + role.name(),
                        Stream.concat(
                                access.of(role.id(), AccessRecord.RowFilter.class)
                                        .filter(filter -> edit.before()
                                                .tables()
                                                .containsKey(filter.table().id()))
                                        .map(filter -> "row filter " + filter.name() + " on "
                                                + filter.table().name()),
                                access.of(role.id(), AccessRecord.Mask.class).map(mask -> "mask " + mask.name())));
                access.all(AccessRecord.Membership.class)
                        .filter(each -> each.role() == role.id())
                        .forEach(edit::remove);
                remove(edit, role);
            });
        });
    }

    /** Gives the token, which is not kept. */
    public String createToken(String userName, String name, @Nullable Duration lifetime) {
        Named.require(NAME, name, "token");
        return store.decide(edit -> {
            Access access = edit.before().access();
            AccessRecord.User user = Named.user(access, userName, false).orElseThrow();
            if (token(access, user, name).isPresent()) {
                throw Named.taken("token " + name + " for " + user.name());
            }
            if (access.of(user.id(), AccessRecord.Token.class).count() >= MOST_TOKENS) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "A user has up to " + MOST_TOKENS + " tokens",
                        "Drop one first. sys.tokens lists them.");
            }
            return issue(edit, user, name, lifetime);
        });
    }

    public void dropToken(String userName, String name, boolean ifExists) {
        store.update(edit -> {
            Access access = edit.before().access();
            AccessRecord.User user = Named.user(access, userName, false).orElseThrow();
            Named.found(token(access, user, name), "token " + name + " for " + user.name(), "sys.tokens", ifExists)
                    .ifPresent(edit::remove);
        });
    }

    /** Gives each of the users and roles each role, or takes it away. */
    public void setRoles(List<String> roles, List<String> members, boolean held) {
        store.update(edit -> {
            for (String roleName : roles) {
                for (String memberName : members) {
                    Access access = edit.after().access();
                    setRole(
                            edit,
                            access,
                            Named.role(access, roleName, false).orElseThrow(),
                            Named.grantee(access, memberName),
                            held);
                }
            }
        });
    }

    private static void setRole(
            Edit edit, Access access, AccessRecord.Role role, AccessRecord.Grantee member, boolean held) {
        if (role.equals(Access.PUBLIC) || member.equals(Access.PUBLIC)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "Every user has the role public, and it has no other",
                    "Grant it privileges instead.");
        }
        Optional<AccessRecord.Membership> present = access.of(member.id(), AccessRecord.Membership.class)
                .filter(each -> each.role() == role.id())
                .findAny();
        if (held && present.isEmpty()) {
            edit.put(new AccessRecord.Membership(edit.nextId(), role.id(), member.id()));
        } else if (!held && present.isPresent()) {
            requireOwn(present.get(), "That role of " + member.name());
            edit.remove(present.get());
        }
    }

    private String issue(Edit edit, AccessRecord.User user, String name, @Nullable Duration lifetime) {
        String token = newToken();
        Instant now = clock.instant();
        edit.put(new AccessRecord.Token(
                edit.nextId(),
                user.id(),
                name,
                hash(token),
                micros(now),
                lifetime == null ? null : micros(now.plus(lifetime))));
        return token;
    }

    private static Optional<AccessRecord.Token> token(Access access, AccessRecord.User user, String name) {
        return access.of(user.id(), AccessRecord.Token.class)
                .filter(token -> token.name().equalsIgnoreCase(name))
                .findAny();
    }

    private static void remove(Edit edit, AccessRecord.Grantee grantee) {
        edit.before().access().of(grantee.id(), AccessRecord.OfGrantee.class).forEach(edit::remove);
        edit.remove(grantee);
    }

    private static void requireFree(Access access, String name) {
        Named.require(NAME, name, "user or role");
        access.grantee(name).ifPresent(taken -> {
            throw Named.taken((taken instanceof AccessRecord.User ? "user " : "role ") + taken.name());
        });
    }

    private static void requireOwn(AccessRecord record, String what) {
        if (record.id() < 0) {
            throw new StreamhouseException(ErrorCode.INVALID_REQUEST, what + " is built in", "It cannot be removed.");
        }
    }

    private static void requireNone(String whose, Stream<String> things) {
        things.sorted().findFirst().ifPresent(thing -> {
            throw new StreamhouseException(
                    ErrorCode.HAS_DEPENDENTS, whose + " still has the " + thing, "Drop that first.");
        });
    }

    private static long micros(Instant time) {
        return TimeUnit.MILLISECONDS.toMicros(time.toEpochMilli());
    }

    private static String hash(String token) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
