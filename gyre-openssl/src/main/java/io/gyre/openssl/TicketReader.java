package io.gyre.openssl;

import javax.net.ssl.SSLException;

/**
 * Takes the session tickets that a TLS 1.3 server sends after the handshake. Only libssl can make a session of one, so
 * a client keeps its {@link Ssl} until the first record that is anything else. Servers send their tickets first.
 */
interface TicketReader {
    /**
     * Reads a record that is still encrypted, and is known to be genuine and to hold only tickets.
     *
     * @param endsTicket false if the last ticket goes on in the next record
     */
    void read(byte[] record, boolean endsTicket) throws SSLException;

    void free();
}
