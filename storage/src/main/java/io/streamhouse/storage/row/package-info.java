/** Keys and versions of rows. */
package io.streamhouse.storage.row;
