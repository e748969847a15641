package io.streamhouse.storage.lake.iceberg;

/**
 * Sizes in an Iceberg lake. Tests shrink them to reach with few rows what takes millions otherwise.
 *
 * @param fileBytes a data file is ended once it is this large
 * @param rowGroupRows few enough that a lookup by key reads little
 * @param keyFileRows a smaller data file is as quick to index from its own key columns, so it gets no key file
 * @param smallBytes below this, what a rewrite costs is the files it opens, not their bytes
 * @param sortBytes the memory for sorting one commit's rows by partition
 */
record IcebergLimits(long fileBytes, int rowGroupRows, int keyFileRows, long smallBytes, long sortBytes) {
    static final IcebergLimits DEFAULT = new IcebergLimits(128L << 20, 65_536, 4_096, 32L << 10, 32L << 20);
}
