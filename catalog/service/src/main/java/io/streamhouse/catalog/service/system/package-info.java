/** The system tables. */
package io.streamhouse.catalog.service.system;
