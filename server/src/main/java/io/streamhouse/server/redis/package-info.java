/** The Redis protocol, with the commands of Redis Streams. Keys and names are bytes, held as ISO 8859-1 strings. */
package io.streamhouse.server.redis;
