/** The Iceberg REST catalog. */
package io.streamhouse.server.iceberg;
