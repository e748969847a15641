/** Turns a writing statement into checked changes. */
package io.streamhouse.sql.write;
