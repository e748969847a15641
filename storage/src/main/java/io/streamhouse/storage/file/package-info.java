/** Files on disk and S3, and their local cache. */
package io.streamhouse.storage.file;
