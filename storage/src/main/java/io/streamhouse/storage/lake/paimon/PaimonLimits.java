package io.streamhouse.storage.lake.paimon;

/**
 * Sizes in a Paimon lake. Tests shrink them.
 *
 * @param fileBytes where one data file ends and the next begins
 * @param smallBytes files below this size are all as cheap to rewrite
 * @param keyFileRows a data file with fewer rows is indexed from its own columns
 * @param sortBytes the memory in which a commit's rows are sorted by partition
 */
record PaimonLimits(long fileBytes, long smallBytes, int keyFileRows, long sortBytes) {
    static final PaimonLimits DEFAULT = new PaimonLimits(128L << 20, 32L << 10, 4_096, 32L << 20);
}
