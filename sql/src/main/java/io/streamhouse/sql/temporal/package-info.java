/** Rewrites queries of the past, and point-in-time joins. */
package io.streamhouse.sql.temporal;
