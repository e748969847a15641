/** The lake in Paimon. */
package io.streamhouse.storage.lake.paimon;
