package io.streamhouse.catalog.write;

/** What a row of a batch asks for. Rows with one key apply in their order. */
public enum Change {
    /** Fails the batch if the key is there. */
    INSERT(0),
    UPSERT(1),
    /** Only the key is read. A key that is not there is no error. */
    DELETE(2);

    private final byte flags;

    Change(int flags) {
        this.flags = (byte) flags;
    }

    /** Those of the row's frame. */
    public byte flags() {
        return flags;
    }
}
