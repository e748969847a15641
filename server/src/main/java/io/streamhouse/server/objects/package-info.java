/** Continuous objects: creating and dropping them, and what their jobs are given. */
package io.streamhouse.server.objects;
