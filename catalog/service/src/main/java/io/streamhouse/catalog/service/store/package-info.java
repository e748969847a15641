/** The catalog's records, and the databases that hold them. */
package io.streamhouse.catalog.service.store;
