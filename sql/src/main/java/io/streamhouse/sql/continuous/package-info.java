/** Rewrites what a continuous query may say beyond Flink's dialect, as text. */
package io.streamhouse.sql.continuous;
