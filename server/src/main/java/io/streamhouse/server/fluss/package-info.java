/** Fluss as a cluster: its coordinator and tablet roles, and what makes its replication safe. */
package io.streamhouse.server.fluss;
