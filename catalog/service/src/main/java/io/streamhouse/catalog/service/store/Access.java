package io.streamhouse.catalog.service.store;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All the access records, with the ones that every catalog has. Immutable. */
public final class Access {
    public static final AccessRecord.Workspace DEFAULT_WORKSPACE = new AccessRecord.Workspace(-1, "default");
    public static final AccessRecord.User ADMIN = new AccessRecord.User(-2, "admin", DEFAULT_WORKSPACE.name());

    /** Its members may do anything in every workspace, and no policy holds for them. */
    public static final AccessRecord.Role ADMINISTRATOR = new AccessRecord.Role(-3, "administrator");

    /** Every user has it. */
    public static final AccessRecord.Role PUBLIC = new AccessRecord.Role(-4, "public");

    private static final AccessRecord.Membership FIRST_ADMINISTRATOR =
            new AccessRecord.Membership(-5, ADMINISTRATOR.id(), ADMIN.id());

    private final Map<Long, AccessRecord> stored;
    private final Map<Long, AccessRecord> byId = new HashMap<>();
    private final Map<Class<?>, List<AccessRecord>> byKind = new ConcurrentHashMap<>();
    private final Map<String, AccessRecord.Grantee> grantees = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, AccessRecord.Token> tokens = new HashMap<>();
    private final Map<Long, List<AccessRecord.OfGrantee>> byGrantee;

    Access(Map<Long, AccessRecord> stored) {
        this.stored = stored;
        Stream.concat(
                        Stream.of(DEFAULT_WORKSPACE, ADMIN, ADMINISTRATOR, PUBLIC, FIRST_ADMINISTRATOR),
                        stored.values().stream())
                .forEach(record -> byId.put(record.id(), record));
        all(AccessRecord.Grantee.class).forEach(grantee -> grantees.put(grantee.name(), grantee));
        all(AccessRecord.Token.class).forEach(token -> tokens.put(token.hash(), token));
        byGrantee = all(AccessRecord.OfGrantee.class).collect(Collectors.groupingBy(AccessRecord.OfGrantee::grantee));
    }

    Map<Long, AccessRecord> stored() {
        return stored;
    }

    /** The oldest first. */
    public <T extends AccessRecord> Stream<T> all(Class<T> kind) {
        return byKind
                .computeIfAbsent(
                        kind,
                        any -> byId.values().stream()
                                .filter(kind::isInstance)
                                .sorted(Comparator.comparingLong(AccessRecord::id))
                                .toList())
                .stream()
                .map(kind::cast);
    }

    public <T extends AccessRecord.OfGrantee> Stream<T> of(long granteeId, Class<T> kind) {
        return byGrantee.getOrDefault(granteeId, List.of()).stream()
                .filter(kind::isInstance)
                .map(kind::cast);
    }

    public <T extends AccessRecord> Optional<T> get(long id, Class<T> kind) {
        return Optional.ofNullable(byId.get(id)).filter(kind::isInstance).map(kind::cast);
    }

    /** In any letter case. */
    public Optional<AccessRecord.Grantee> grantee(String name) {
        return Optional.ofNullable(grantees.get(name));
    }

    public String nameOf(long granteeId) {
        return get(granteeId, AccessRecord.Grantee.class).orElseThrow().name();
    }

    public Optional<AccessRecord.Token> token(String hash) {
        return Optional.ofNullable(tokens.get(hash));
    }

    public Optional<AccessRecord.Workspace> workspace(String name) {
        return all(AccessRecord.Workspace.class)
                .filter(each -> each.name().equals(name))
                .findAny();
    }

    /** The ids of the grantee, and of every role that it has, also through other roles. */
    public Set<Long> identities(long granteeId) {
        Set<Long> found = new HashSet<>();
        Deque<Long> next = new ArrayDeque<>(List.of(granteeId, PUBLIC.id()));
        for (Long id = next.poll(); id != null; id = next.poll()) {
            if (found.add(id)) {
                of(id, AccessRecord.Membership.class).forEach(membership -> next.add(membership.role()));
            }
        }
        return found;
    }
}
