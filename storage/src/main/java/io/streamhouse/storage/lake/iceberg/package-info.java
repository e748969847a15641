/** The lake in Iceberg, with its key index. */
package io.streamhouse.storage.lake.iceberg;
