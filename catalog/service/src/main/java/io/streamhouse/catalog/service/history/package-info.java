/** Keeps each table's time line: its generations, volumes and gaps. */
package io.streamhouse.catalog.service.history;
