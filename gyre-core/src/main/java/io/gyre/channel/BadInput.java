package io.gyre.channel;

/**
 * A fault after which a connection's input cannot go on. It closes the channel behind the messages that came before it.
 *
 * @param dealtWith whether a stage has failed with it, so that the handler is not told and no more can be written
 */
record BadInput(Throwable error, boolean dealtWith) {
    void foundAt(Node node) {
        Connection connection = node.connection;
        if (cannotWait(connection) || !node.hasInputAbove()) {
            close(connection);
        } else if (connection.extras.badInput == null || dealtWith) {
            connection.note(error);
            connection.ownExtras().badInput = this;
            connection.inbound.poke();
        }
    }

    /** Like an end of input, a fault that has had to wait also waits for every pause. */
    void closeIfDue(Connection connection) {
        if (cannotWait(connection) || !(connection.inbound.isPaused() || connection.wire.hasInputAbove())) {
            connection.ownExtras().badInput = null;
            close(connection);
        }
    }

    private boolean cannotWait(Connection connection) {
        return connection.inbound.isClosing() || (dealtWith && connection.flow.pauseMayWaitForOutput());
    }

    private void close(Connection connection) {
        HandlerNode end = connection.top();
        boolean tell = !dealtWith && !connection.inbound.isClosing();
        if (tell) {
            end.error(error);
        }
        if (tell && !connection.inbound.isClosing() && end.handler instanceof HandlerNode.ClosesItself later) {
            connection.note(error);
            later.closeAfterCallbacks(end.channel, error);
        } else {
            connection.close(error);
        }
    }
}
