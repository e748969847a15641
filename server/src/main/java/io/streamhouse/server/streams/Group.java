package io.streamhouse.server.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One consumer group: how far it has read, its consumers, and the entries that they have not acknowledged. */
public final class Group {
    /** For {@link #entriesRead}. */
    public static final long UNKNOWN = -1;

    private static final String GROUP = "group/";

    /** An entry that was delivered and not acknowledged. It may have been trimmed since. */
    public record Pending(StreamId id, long entry, String consumer, long deliveredMillis, long deliveries) {}

    record Position(String name, StreamId lastId, long entriesRead) {}

    record Sighting(String name, long seenMillis) {}

    /** One consumer. */
    public static final class Member {
        private final String name;
        private final NavigableMap<StreamId, Pending> pending = new TreeMap<>();
        private long seenMillis;

        private Member(String name, long seenMillis) {
            this.name = name;
            this.seenMillis = seenMillis;
        }

        public String name() {
            return name;
        }

        public long seenMillis() {
            return seenMillis;
        }

        public NavigableMap<StreamId, Pending> pending() {
            return Collections.unmodifiableNavigableMap(pending);
        }
    }

    private final StreamNotes notes;
    private final String name;
    private final String ownNote;
    private final String memberNotes;
    private final String pendingNotes;
    private final NavigableMap<String, Member> members = new TreeMap<>();
    private final NavigableMap<StreamId, Pending> pending = new TreeMap<>();
    private StreamId lastId = StreamId.ZERO;
    private long entriesRead = UNKNOWN;

    Group(StreamNotes notes, String name) {
        this.notes = notes;
        this.name = name;
        ownNote = GROUP + hex(name);
        memberNotes = "consumer/" + hex(name) + "/";
        pendingNotes = "pending/" + hex(name) + "/";
    }

    static List<Group> load(StreamNotes notes) {
        List<Group> groups = new ArrayList<>();
        for (Position position : notes.read(GROUP, Position.class)) {
            Group group = new Group(notes, position.name());
            group.lastId = position.lastId();
            group.entriesRead = position.entriesRead();
            notes.read(group.memberNotes, Sighting.class)
                    .forEach(seen -> group.members.put(seen.name(), new Member(seen.name(), seen.seenMillis())));
            notes.read(group.pendingNotes, Pending.class).forEach(group::hold);
            groups.add(group);
        }
        return groups;
    }

    private static String hex(String name) {
        return HexFormat.of().formatHex(name.getBytes(UTF_8));
    }

    public String name() {
        return name;
    }

    /** New deliveries start after this. */
    public StreamId lastId() {
        return lastId;
    }

    /** Redis's count of the entries up to {@link #lastId}. */
    public long entriesRead() {
        return entriesRead;
    }

    public void moveTo(StreamId id, long read) {
        lastId = id;
        entriesRead = read;
        notes.put(ownNote, new Position(name, id, read));
    }

    /** By name. */
    public NavigableMap<String, Member> members() {
        return Collections.unmodifiableNavigableMap(members);
    }

    public NavigableMap<StreamId, Pending> pending() {
        return Collections.unmodifiableNavigableMap(pending);
    }

    /** Records that the consumer was active, and adds it if it is new. */
    public Member see(String consumer, long nowMillis) {
        Member member = members.computeIfAbsent(consumer, any -> new Member(consumer, nowMillis));
        member.seenMillis = nowMillis;
        notes.put(memberNotes + hex(consumer), new Sighting(consumer, nowMillis));
        return member;
    }

    /** Removes a consumer with its pending entries, and returns how many those were. */
    public long remove(String consumer) {
        Member member = members.get(consumer);
        if (member == null) {
            return 0;
        }
        List<StreamId> ids = List.copyOf(member.pending.keySet());
        ids.forEach(this::acknowledge);
        members.remove(consumer);
        notes.remove(memberNotes + hex(consumer));
        return ids.size();
    }

    /** Gives an entry to a consumer of the group, whoever had it before. */
    public void deliver(Pending delivery) {
        release(delivery.id());
        hold(delivery);
        notes.put(pendingNotes + delivery.id(), delivery);
    }

    /** Says whether the entry was pending. */
    public boolean acknowledge(StreamId id) {
        boolean was = release(id);
        if (was) {
            notes.remove(pendingNotes + id);
        }
        return was;
    }

    private void hold(Pending delivery) {
        requireNonNull(members.get(delivery.consumer())).pending.put(delivery.id(), delivery);
        pending.put(delivery.id(), delivery);
    }

    private boolean release(StreamId id) {
        Pending old = pending.remove(id);
        if (old != null) {
            requireNonNull(members.get(old.consumer())).pending.remove(id);
        }
        return old != null;
    }

    void erase() {
        List.copyOf(members.keySet()).forEach(this::remove);
        notes.remove(ownNote);
    }
}
