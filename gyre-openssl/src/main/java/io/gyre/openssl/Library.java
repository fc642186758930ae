package io.gyre.openssl;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** Loads libssl, and reaches the memory that its pointers point to. Using this class needs native access. */
@SuppressWarnings("restricted")
final class Library {
    /** All of native memory, in which an offset is an address. */
    static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** The name without a version exists only where the development files are installed. */
    private static final String NAME = "libssl.so.3";

    /** It also finds the symbols of libcrypto and the C library, which libssl depends on. */
    private static final @Nullable SymbolLookup SYMBOLS = load();

    private Library() {}

    private static @Nullable SymbolLookup load() {
        try {
            return ADDRESS.byteSize() == Long.BYTES ? SymbolLookup.libraryLookup(NAME, Arena.global()) : null;
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    /** Returns the address of a function, or refuses with the remedy. */
    static MemorySegment find(String function) {
        if (SYMBOLS == null) {
            throw new UnsupportedOperationException("cannot load a 64-bit " + NAME + "; install OpenSSL 3's libraries");
        }
        return SYMBOLS.find(function)
                .orElseThrow(() -> new UnsupportedOperationException(NAME + " has no function " + function));
    }

    /** Returns the address of a function, or NULL, which the JVM refuses to call. */
    static MemorySegment findOrNull(String function) {
        return SYMBOLS == null ? MemorySegment.NULL : SYMBOLS.find(function).orElse(MemorySegment.NULL);
    }

    /** Returns a handle that takes a function's address ahead of its arguments. */
    static MethodHandle downcall(FunctionDescriptor signature) {
        return Linker.nativeLinker().downcallHandle(signature);
    }

    static MethodHandle downcall(String function, FunctionDescriptor signature, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(find(function), signature, options);
    }

    /** Returns a function pointer that lasts as long as the JVM. */
    static long upcall(MethodHandle target, FunctionDescriptor signature) {
        return Linker.nativeLinker()
                .upcallStub(target, signature, Arena.global())
                .address();
    }

    static byte[] bytes(long address, long length) {
        return MEMORY.asSlice(address, length).toArray(JAVA_BYTE);
    }

    /** A native call throws only what any Java code may, such as a StackOverflowError. */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException exception ? exception : new IllegalStateException(thrown);
    }
}
