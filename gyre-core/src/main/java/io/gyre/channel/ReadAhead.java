package io.gyre.channel;

/**
 * Bounds what piles up behind a pause or a close while a stage demands input. Decoded messages have no known size, so
 * it counts the bytes read since the pile was last empty.
 */
final class ReadAhead {
    private ReadAhead() {}

    static void count(Connection connection, int bytes) {
        long before = connection.extras.readAhead;
        long now = lastDemanding(connection).hasInputAbove() ? before + bytes : 0;
        if (now != before) {
            connection.ownExtras().readAhead = now;
        }
    }

    /** Returns whether the socket may be read on. A closing channel drops a full pile, which nobody will take. */
    static boolean makeRoom(Connection connection) {
        if (connection.extras.readAhead <= connection.limits.maxUnreadBytes()) {
            return true;
        }
        Node stage = lastDemanding(connection);
        if (connection.inbound.isClosing()) {
            for (Node node = stage.above; node != null; node = node.above) {
                node.inputFailed = true;
                node.discardInput();
            }
        }
        return !stage.hasInputAbove();
    }

    private static Node lastDemanding(Connection connection) {
        Node node = connection.top();
        while (node != connection.wire && !(node instanceof StageNode stage && stage.demanding)) {
            node = node.below();
        }
        return node;
    }
}
