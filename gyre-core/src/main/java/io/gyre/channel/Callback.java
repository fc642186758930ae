package io.gyre.channel;

/** A call into the user's code. */
interface Callback {
    void run() throws Exception;
}
