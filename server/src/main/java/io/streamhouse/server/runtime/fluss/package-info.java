/** Runs Fluss and its ZooKeeper in this process, and repairs what a crash leaves of their files. */
package io.streamhouse.server.runtime.fluss;
