/** Derived streams and streaming tables: their statements, their plans and their jobs. */
package io.streamhouse.server.derived;
