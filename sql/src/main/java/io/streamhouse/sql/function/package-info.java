/** Puts the bodies of users' SQL functions in the place of their calls, in either dialect. */
package io.streamhouse.sql.function;
