import org.jspecify.annotations.NullMarked;

/** Micrometer meters for Gyre's loops. */
@NullMarked
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Micrometer has a name but no descriptor.
module io.gyre.micrometer {
    requires transitive io.gyre;
    requires transitive micrometer.core;

    exports io.gyre.micrometer;
}
