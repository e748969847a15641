/** Live queries: runs a query of any language again when its inputs change, and gives the differences. */
package io.streamhouse.sql.live;
