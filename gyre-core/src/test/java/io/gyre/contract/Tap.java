package io.gyre.contract;

import io.gyre.driver.Driver;
import io.gyre.driver.ListeningSocket;
import io.gyre.driver.Network;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.Transport;
import io.gyre.transport.internal.Networks;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;

/** Sits in the driver seam of a real transport, and shows a test each call that crosses it. */
record Tap(Object target, Consumer<String> observer) implements InvocationHandler {
    /** The observer gets each method's name before the call, on the caller's thread, and may throw. */
    static Transport into(Transport transport, Consumer<String> observer) {
        return Networks.transport((Network) wrap(Network.class, Networks.of(transport), observer));
    }

    private static Object wrap(Class<?> type, Object target, Consumer<String> observer) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new Tap(target, observer));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        observer.accept(method.getName());
        for (int i = 0; arguments != null && i < arguments.length; i++) {
            arguments[i] = cross(arguments[i]);
        }
        try {
            return cross(method.invoke(target, arguments));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    /** Wraps what leaves its side of the seam, and unwraps what comes home. */
    private Object cross(Object value) {
        if (value instanceof Proxy && Proxy.getInvocationHandler(value) instanceof Tap tap) {
            return tap.target;
        }
        return switch (value) {
            case Driver _ -> wrap(Driver.class, value, observer);
            case StreamSocket _ -> wrap(StreamSocket.class, value, observer);
            case ListeningSocket _ -> wrap(ListeningSocket.class, value, observer);
            case ListeningSocket.Listener _ -> wrap(ListeningSocket.Listener.class, value, observer);
            case null, default -> value;
        };
    }
}
