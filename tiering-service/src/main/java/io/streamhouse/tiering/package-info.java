/** The job that moves hot to warm to cold. */
package io.streamhouse.tiering;
