package io.streamhouse.connectors.cdc.mysql.log;

/**
 * A place in the binary log.
 *
 * @param created when the file was begun, in seconds, which tells it from another of the same name; 0 if not known
 */
public record LogPlace(String file, long offset, long created) {
    /** Where a file's first event is. */
    static final long FIRST_OFFSET = 4;

    private static final int OFFSET_BITS = 38;

    /** The number that the file's name ends with. */
    public long fileNumber() {
        return Long.parseLong(file, file.lastIndexOf('.') + 1, file.length(), 10);
    }

    /** The file's number plus the shift, and then the offset, as one number that grows along the log. */
    public long position(long shift) {
        return (fileNumber() + shift) << OFFSET_BITS | offset;
    }

    /** The shift that puts this place in the file after that of the position. */
    public long shiftPast(long position) {
        return (position >>> OFFSET_BITS) + 1 - fileNumber();
    }

    LogPlace at(long other) {
        return new LogPlace(file, other, created);
    }
}
