/** What the hot tier must do. */
package io.streamhouse.storage.hot;
