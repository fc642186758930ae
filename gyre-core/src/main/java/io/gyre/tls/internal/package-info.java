/**
 * The seam between the TLS stage and the engines that do its cryptography. It is exported only to Gyre's own modules,
 * and it is the only part of {@code io.gyre.tls} that may use the insides of the layers below.
 */
@NullMarked
package io.gyre.tls.internal;

import org.jspecify.annotations.NullMarked;
