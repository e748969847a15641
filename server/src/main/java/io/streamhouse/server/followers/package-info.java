/** What reflexes and sinks share: each is a job that follows one table's feed, and keeps its own place in it. */
package io.streamhouse.server.followers;
