/** A file server: a stage that sends files, and a connection's last callbacks. */
@NullMarked
package io.gyre.examples.files;

import org.jspecify.annotations.NullMarked;
