/** What a source's writer and the catalog tell each other. */
package io.streamhouse.catalog.ingest;
