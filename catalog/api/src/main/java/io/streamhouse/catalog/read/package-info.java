/** Who asks for which tables, and the read plans that answer. */
package io.streamhouse.catalog.read;
