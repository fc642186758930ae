package io.gyre.project;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A module that users depend on, as it was compiled. */
record Published(String artifact, ModuleReference module) {
    static final Path ROOT = Path.of("..");

    /** Every module of the checkout that has a descriptor and exports something. */
    static List<Published> all() throws IOException {
        try (var directories = Files.list(ROOT)) {
            return directories
                    .filter(directory -> Files.exists(directory.resolve("src/main/java/module-info.java")))
                    .sorted()
                    .map(Published::in)
                    .filter(published -> !published.packages().isEmpty())
                    .toList();
        }
    }

    private static Published in(Path directory) {
        var found = ModuleFinder.of(directory.resolve("target/classes")).findAll();
        if (found.isEmpty()) {
            throw new IllegalStateException(directory + " is not built: the examples must depend on it");
        }
        return new Published(
                directory.getFileName().toString(), found.iterator().next());
    }

    /** The packages that are exported to everybody. */
    List<String> packages() {
        return module.descriptor().exports().stream()
                .filter(export -> !export.isQualified())
                .map(ModuleDescriptor.Exports::source)
                .sorted()
                .toList();
    }

    /** The types of those packages that a user can name. */
    List<Class<?>> types() throws IOException, ClassNotFoundException {
        List<Class<?>> types = new ArrayList<>();
        try (var reader = module.open();
                var files = reader.list()) {
            for (String file :
                    files.filter(name -> name.matches("[^-]*\\.class")).toList()) {
                String name = file.replaceFirst("\\.class$", "").replace('/', '.');
                if (packages().contains(name.substring(0, name.lastIndexOf('.')))) {
                    types.add(Class.forName(name, false, Published.class.getClassLoader()));
                }
            }
        }
        types.removeIf(type -> !isPublic(type));
        return types;
    }

    static boolean isPublic(Class<?> type) {
        Class<?> outer = type.getDeclaringClass();
        return Modifier.isPublic(type.getModifiers()) && (outer == null || isPublic(outer));
    }

    @Override
    public String toString() {
        return artifact;
    }
}
