package io.streamhouse.connectors.cdc.postgres;

/**
 * Where a copy stands. It reads a table in ranges of disk blocks, which is as cheap as one scan and needs no index.
 *
 * @param first the snapshot of the copy's first attempt
 * @param block the first that has not been read, in the table or in each of its partitions
 */
record BlockCursor(CopySnapshot first, long block) {
    private static final long FIRST_BLOCKS = 16;
    private static final long MOST_BLOCKS = 4_096;

    /** The ranges grow, so that little is lost early on and little is spent on them later. */
    BlockCursor next() {
        return new BlockCursor(first, block + Math.min(Math.max(FIRST_BLOCKS, block / 2), MOST_BLOCKS));
    }

    /** The condition for the rows from here to {@link #next}, in a table of so many blocks. */
    String range(long blocks) {
        String from = block == 0 ? "true" : "ctid >= '(" + block + ",0)'";
        return next().block >= blocks ? from : from + " AND ctid < '(" + next().block + ",0)'";
    }

    /** The condition for the rows before here that were written since the first attempt, or moved here by an update. */
    String writtenSince() {
        long oldest = first.running().stream().reduce(first.firstUnseen(), Math::min);
        return "ctid < '(" + block + ",0)' AND age(xmin) <= age('" + (oldest & 0xFFFF_FFFFL) + "'::xid)";
    }
}
