/** Calls the catalog over HTTP, for jobs and engines. */
package io.streamhouse.catalog.client;
