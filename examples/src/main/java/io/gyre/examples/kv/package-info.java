/** A key-value server and a pipelined client, in Redis's protocol. */
@NullMarked
package io.gyre.examples.kv;

import org.jspecify.annotations.NullMarked;
