/** Writes a source's changes to the hot tier cut by cut, and undoes what lies past the last. */
package io.streamhouse.storage.cut;
