/** Consistent points of a source, and where each tier stands among them. */
package io.streamhouse.catalog.cut;
