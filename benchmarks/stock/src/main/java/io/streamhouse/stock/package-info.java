/** The stock stack as one process, for the side-by-side benchmark. It uses nothing of Streamhouse. */
package io.streamhouse.stock;
