package io.gyre.channel;

/** Tells the handler that a connection's input cannot go on, behind the messages that came before the fault. */
final class BadInput {
    private BadInput() {}

    static void found(Node at, Throwable error) {
        Connection connection = at.connection;
        if (connection.inbound.isClosing() || !at.hasInputAbove()) {
            tell(connection, error);
        } else if (connection.extras.badInput == null) {
            connection.note(error);
            connection.ownExtras().badInput = error;
        }
    }

    /** Tells of a fault that had to wait, if it need wait no longer. */
    static void tellIfDue(Connection connection) {
        Throwable error = connection.extras.badInput;
        if (error != null && isDue(connection)) {
            connection.ownExtras().badInput = null;
            tell(connection, error);
        }
    }

    private static boolean isDue(Connection connection) {
        return connection.inbound.isClosing() || !(connection.inbound.isPaused() || connection.wire.hasInputAbove());
    }

    private static void tell(Connection connection, Throwable error) {
        HandlerNode end = connection.top();
        if (!connection.inbound.isClosing()) {
            end.error(error);
        }
        if (!connection.inbound.isClosing() && end.handler instanceof HandlerNode.ClosesItself later) {
            connection.note(error);
            later.closeAfterCallbacks(end.channel, error);
        } else {
            connection.close(error);
        }
    }
}
