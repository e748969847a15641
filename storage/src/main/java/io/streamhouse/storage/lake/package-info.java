/** What a lake must do, and what both lakes share. */
package io.streamhouse.storage.lake;
