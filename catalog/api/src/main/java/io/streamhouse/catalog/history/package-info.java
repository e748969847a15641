/** What a table keeps of its past, and the plans that read it. */
package io.streamhouse.catalog.history;
