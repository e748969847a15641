package io.streamhouse.server.views.flow;

import io.streamhouse.server.views.flow.StateFile.Entry;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The keys of a state that start with one prefix, given without it. */
final class Space {
    static final byte[] NOTHING = {};
    private static final int PAGE_ENTRIES = 512;

    private final StateFile file;
    private final byte[] prefix;

    private Space(StateFile file, byte[] prefix) {
        this.file = file;
        this.prefix = prefix;
    }

    /** Gives a new space at each call, and the same ones in every run. */
    static Supplier<Space> series(StateFile file) {
        Space whole = new Space(file, NOTHING);
        AtomicInteger count = new AtomicInteger();
        return () -> whole.within(count.getAndIncrement());
    }

    /** No other key that is used so may start with this one. */
    Space within(byte[] key) {
        return new Space(file, joined(prefix, key));
    }

    Space within(int number) {
        return within(ByteBuffer.allocate(Short.BYTES).putShort((short) number).array());
    }

    static byte[] joined(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }

    static byte[] bytes(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    static long number(byte[] bytes) {
        return ByteBuffer.wrap(bytes).getLong();
    }

    byte @Nullable [] get(byte[] key) {
        return file.get(joined(prefix, key));
    }

    void put(byte[] key, byte[] value) {
        file.put(joined(prefix, key), value);
    }

    void remove(byte[] key) {
        file.remove(joined(prefix, key));
    }

    /** Adds to the count that a key's value starts with, and returns what it was. A key whose count is zero is not stored. */
    long count(byte[] key, long more, byte[] rest) {
        byte[] stored = get(key);
        long before = stored == null ? 0 : number(stored);
        if (before + more == 0) {
            remove(key);
        } else {
            put(key, joined(bytes(before + more), rest));
        }
        return before;
    }

    /** The entry with the least key, or with the greatest. */
    @Nullable
    Entry edge(boolean greatest) {
        List<Entry> page = file.page(prefix, end(), greatest, 1);
        return page.isEmpty() ? null : own(page.get(0));
    }

    boolean isEmpty() {
        return edge(false) == null;
    }

    /** In the order of the keys. The action may change other spaces, and the entry that it is given. */
    void forEach(BiConsumer<byte[], byte[]> action) {
        byte[] end = end();
        List<Entry> page = file.page(prefix, end, false, PAGE_ENTRIES);
        while (!page.isEmpty()) {
            page.stream().map(this::own).forEach(entry -> action.accept(entry.key(), entry.value()));
            page = file.page(joined(page.get(page.size() - 1).key(), new byte[1]), end, false, PAGE_ENTRIES);
        }
    }

    void clear() {
        file.removeAll(prefix, end());
    }

    private Entry own(Entry entry) {
        return new Entry(Arrays.copyOfRange(entry.key(), prefix.length, entry.key().length), entry.value());
    }

    /** The least key that is greater than all with the prefix. */
    private byte[] end() {
        int length = prefix.length;
        while (prefix[length - 1] == -1) {
            length--;
        }
        byte[] end = Arrays.copyOf(prefix, length);
        end[length - 1]++;
        return end;
    }
}
