package io.gyre.race;

import org.jetbrains.lincheck.Lincheck;

/**
 * A few threads using a production class, and what must hold afterwards. Lincheck's model checker runs it again and
 * again, switching threads at different accesses to shared memory. That rewrites loaded classes, so it gets its own JVM.
 */
public abstract class Race implements Runnable {
    /** The start of the message for a promise that was broken, as against a check that could not run. */
    static final String VIOLATED = "violated: ";

    @SuppressWarnings("unused") // The checker sees the store.
    private static volatile Object published;

    /**
     * Tells the checker that threads share an object. It takes one that only lambdas capture for a thread's own, and
     * never switches threads at its fields.
     */
    protected static <T> T shared(T object) {
        published = object;
        return object;
    }

    protected static void concurrently(Runnable... actors) {
        Thread[] threads = new Thread[actors.length];
        boolean[] returned = new boolean[actors.length];
        for (int i = 0; i < actors.length; i++) {
            int index = i;
            threads[i] = new Thread(() -> {
                actors[index].run();
                returned[index] = true;
            });
            threads[i].start();
        }
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        // The checker only prints what a thread throws.
        for (boolean each : returned) {
            check(each, "no thread throws");
        }
    }

    protected static void check(boolean holds, String promise) {
        if (!holds) {
            // The checker's own report names the promise too, but it can crash while it formats the trace.
            System.out.println(VIOLATED.concat(promise));
            throw new AssertionError(VIOLATED.concat(promise));
        }
    }

    /** Takes the number of interleavings to try, and the names of the races' classes. */
    public static void main(String[] args) throws ReflectiveOperationException {
        for (int i = 1; i < args.length; i++) {
            Race race = Class.forName(args[i])
                    .asSubclass(Race.class)
                    .getConstructor()
                    .newInstance();

            Lincheck.runConcurrentTest(Integer.parseInt(args[0]), race);
            System.out.println("held: " + args[i]);
        }
    }
}
