/** Alarms: replies that come later and in any order, and are not lost at a shutdown. */
@NullMarked
package io.gyre.examples.alarms;

import org.jspecify.annotations.NullMarked;
