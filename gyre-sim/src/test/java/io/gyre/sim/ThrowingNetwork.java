package io.gyre.sim;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.Driver;
import io.gyre.driver.ListeningSocket;
import io.gyre.driver.Network;
import io.gyre.driver.StreamSocket;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;

/**
 * Puts a {@link Tripwire} before every call that a connection or an accept makes into the driver seam. It works by
 * reflection, so that a method that the seam gains is covered too. Streams opened before the wire is armed are spared.
 */
final class ThrowingNetwork {
    /** Giving a socket up is what follows a failure, so the seam does not let it fail. */
    private static final Set<String> NEVER_THROW = Set.of("close", "abort", "toString", "hashCode", "equals");

    private final Tripwire wire;

    private ThrowingNetwork(Tripwire wire) {
        this.wire = wire;
    }

    static Network around(Network network, Tripwire wire) {
        return new ThrowingNetwork(wire).wrap(Network.class, network);
    }

    private <T> T wrap(Class<T> type, T target) {
        return proxy(type, new Calls(target, target instanceof StreamSocket && !wire.isArmed()));
    }

    private final class Calls implements InvocationHandler {
        private final Object target;
        private final boolean spared;

        Calls(Object target, boolean spared) {
            this.target = target;
            this.spared = spared;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            if (!spared && mayThrow(method.getName())) {
                wire.pass((target instanceof ListeningSocket ? "listening " : "") + method.getName());
            }
            if (method.getName().equals("attach")) {
                arguments[0] = ((Calls) Proxy.getInvocationHandler(arguments[0])).target;
                if (target instanceof ListeningSocket) {
                    arguments[1] = proxy(ListeningSocket.Listener.class, new Events(arguments[1]));
                } else if (!spared) {
                    arguments[1] = proxy(StreamSocket.Listener.class, new Events(arguments[1]));
                }
            }
            Object result = call(target, method, arguments);
            return method.getName().equals("adopt") ? result : wrapResult(result);
        }

        private boolean mayThrow(String name) {
            return switch (target) {
                case Network _ -> name.equals("openStream") || name.equals("adopt");
                case Driver _ -> name.equals("openFile");
                default -> !NEVER_THROW.contains(name);
            };
        }
    }

    private Object wrapResult(Object result) {
        return switch (result) {
            case Driver driver -> wrap(Driver.class, driver);
            case ListeningSocket socket -> wrap(ListeningSocket.class, socket);
            case StreamSocket stream -> wrap(StreamSocket.class, stream);
            case null, default -> result;
        };
    }

    /** Throws before some events, as a driver's own work may: an accept, or the allocation for a read. */
    private final class Events implements InvocationHandler {
        private final Object listener;

        Events(Object listener) {
            this.listener = listener;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            if (method.getName().equals("accepted")) {
                wire.pass("accept");
                arguments[0] = wrapResult(arguments[0]);
            } else if (method.getName().equals("received")) {
                try {
                    wire.pass("receive");
                } catch (RuntimeException | Error e) {
                    ((Segment) arguments[0]).release();
                    throw e;
                }
            }
            return call(listener, method, arguments);
        }
    }

    private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
