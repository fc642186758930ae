/** A store of blobs: a binary protocol with a checksum and compression. */
@NullMarked
package io.gyre.examples.blobs;

import org.jspecify.annotations.NullMarked;
