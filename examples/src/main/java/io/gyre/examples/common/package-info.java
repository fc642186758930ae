/** What the example servers share. */
@NullMarked
package io.gyre.examples.common;

import org.jspecify.annotations.NullMarked;
