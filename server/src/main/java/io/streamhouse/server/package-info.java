/** Assembles a server from its parts. */
package io.streamhouse.server;
