/** Tables, columns, types and their stored form. */
package io.streamhouse.catalog.table;
