package io.gyre.transport.uring;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A driver's sockets, found by token. */
final class SocketTable {
    private @Nullable UringSocket<?>[] sockets = new UringSocket<?>[16];

    /** The slots that were used and are free again, the latest last. */
    private int[] vacated = new int[16];

    private int vacatedCount;
    private int size;
    private int generation;

    boolean isEmpty() {
        return size == 0;
    }

    /** Returns the socket's identity. */
    long add(UringSocket<?> socket) {
        int slot = vacatedCount > 0 ? vacated[--vacatedCount] : size;
        if (slot == sockets.length) {
            sockets = Arrays.copyOf(sockets, 2 * slot);
        }
        sockets[slot] = socket;
        size++;
        return Token.of(++generation, slot);
    }

    void remove(long identity) {
        if (vacatedCount == vacated.length) {
            vacated = Arrays.copyOf(vacated, 2 * vacatedCount);
        }
        int slot = Token.slot(identity);
        vacated[vacatedCount++] = slot;
        sockets[slot] = null;
        size--;
    }

    /** Null if the token's socket has left. */
    @Nullable
    UringSocket<?> find(long token) {
        UringSocket<?> socket = sockets[Token.slot(token)];
        return socket != null && socket.identity == Token.identity(token) ? socket : null;
    }

    List<UringSocket<?>> snapshot() {
        List<UringSocket<?>> all = new ArrayList<>(size);
        for (UringSocket<?> socket : sockets) {
            if (socket != null) {
                all.add(socket);
            }
        }
        return all;
    }
}
