/** The hot tier on Fluss. */
package io.streamhouse.storage.hot.fluss;
