package io.streamhouse.catalog.table;

/**
 * One lake table. It lasts across generations, and its layout never changes: a table that is given another layout gets
 * another target. Ids only grow.
 *
 * @param folder a relative path of safe characters, unique to this target, under the warehouse and the cold location
 */
public record LakeTarget(long id, String folder, LakeLayout layout) {}
