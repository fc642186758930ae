/**
 * WebSocket, as a channel of {@link io.gyre.http.websocket.Message}s (RFC 6455), with compression (RFC 7692). Start at
 * {@link io.gyre.http.websocket.WebSocket}.
 */
@NullMarked
package io.gyre.http.websocket;

import org.jspecify.annotations.NullMarked;
