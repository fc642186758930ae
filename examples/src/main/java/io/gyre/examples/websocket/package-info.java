/** A WebSocket echo: searching a text header, an upgrade, and masked frames. */
@NullMarked
package io.gyre.examples.websocket;

import org.jspecify.annotations.NullMarked;
