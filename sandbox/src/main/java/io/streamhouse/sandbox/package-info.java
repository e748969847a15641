/** Finds or fetches real servers, and runs them for as long as this JVM lives. */
package io.streamhouse.sandbox;
