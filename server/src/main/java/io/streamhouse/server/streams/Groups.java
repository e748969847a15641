package io.streamhouse.server.streams;

import java.util.Collection;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A stream's consumer groups. Like the stream, they become durable with its writer's next cut. */
public final class Groups {
    private final StreamNotes notes;
    private final NavigableMap<String, Group> groups = new TreeMap<>();

    Groups(StreamNotes notes) {
        this.notes = notes;
        Group.load(notes).forEach(group -> groups.put(group.name(), group));
    }

    public @Nullable Group find(String name) {
        return groups.get(name);
    }

    /** By name. */
    public Collection<Group> all() {
        return Collections.unmodifiableCollection(groups.values());
    }

    /** The name must be free. */
    public void create(String name, StreamId lastId, long entriesRead) {
        Group group = new Group(notes, name);
        group.moveTo(lastId, entriesRead);
        groups.put(name, group);
    }

    /** Says whether there was one. */
    public boolean destroy(String name) {
        Group group = groups.remove(name);
        if (group != null) {
            group.erase();
        }
        return group != null;
    }
}
