/** What the tiering job and the catalog tell each other. */
package io.streamhouse.catalog.tiering;
