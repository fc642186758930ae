package io.gyre.project;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.loop.internal.LoopCore;
import java.io.IOException;
import java.lang.module.ModuleDescriptor.Requires;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds what each module exports to its listing in {@code api/}, so that every change to it shows in a diff. */
class ApiTest {
    private static final String REWRITE = "gyre.api.rewrite";
    private static final Pattern GYRE_TYPE = Pattern.compile("io\\.gyre\\.[a-z.]*[A-Z][\\w$]*");
    private static final Set<String> EXPORTED = new HashSet<>();

    @BeforeAll
    static void findExportedTypes() throws Exception {
        for (Published module : modules()) {
            module.types().forEach(type -> EXPORTED.add(type.getName()));
        }
    }

    static List<Published> modules() throws IOException {
        return Published.all();
    }

    @ParameterizedTest
    @MethodSource("modules")
    void theListingIsUpToDate(Published module) throws Exception {
        Path file = Published.ROOT.resolve("api", module.artifact() + ".txt");
        String listing = String.join("\n", shortened(listing(module))) + "\n";
        if (Boolean.getBoolean(REWRITE)) {
            Files.writeString(file, listing);
        }
        assertThat(file)
                .as("the API of %s; if the change is meant, run again with -D%s", module, REWRITE)
                .hasContent(listing);
    }

    @ParameterizedTest
    @MethodSource("modules")
    void noSignatureNamesAHiddenType(Published module) throws Exception {
        assertThat(leaks(listing(module))).isEmpty();
    }

    public abstract static class Sample<T extends @Nullable Object> {
        protected abstract List<? extends @Nullable LoopCore> leak(T first, int... rest) throws IOException;

        void hidden() {}
    }

    @Test
    void aHiddenTypeIsFoundInsideAnother() {
        List<String> members = describe(Sample.class).stream().skip(1).toList();
        assertThat(shortened(members))
                .containsExactly(
                        "    Sample()",
                        "    protected abstract List<? extends @Nullable LoopCore> leak(T, int...) throws IOException");
        assertThat(leaks(members)).containsExactly(members.getLast());
    }

    private static List<String> listing(Published module) throws Exception {
        var descriptor = module.module().descriptor();
        List<String> lines = new ArrayList<>(List.of("module " + descriptor.name()));
        descriptor.requires().stream()
                .filter(required -> required.modifiers().contains(Requires.Modifier.TRANSITIVE))
                .sorted()
                .forEach(required -> lines.add("    requires transitive " + required.name()));
        List<Class<?>> types = module.types();
        types.sort(comparing(Class::getName));
        for (String name : module.packages()) {
            lines.addAll(List.of("", Listing.annotations(Class.forName(name + ".package-info")) + "package " + name));
            for (Class<?> type : types) {
                if (type.getPackageName().equals(name)) {
                    lines.add("");
                    lines.addAll(describe(type));
                }
            }
        }
        return lines;
    }

    private static List<String> describe(Class<?> type) {
        return Listing.of(type, other -> EXPORTED.contains(other.getName()));
    }

    private static List<String> leaks(List<String> lines) {
        return lines.stream()
                .filter(line -> !gyreTypes(line).allMatch(EXPORTED::contains))
                .toList();
    }

    private static Stream<String> gyreTypes(String line) {
        return GYRE_TYPE.matcher(line).results().map(MatchResult::group);
    }

    /** Other libraries' types keep their packages, since Netty's names are often Gyre's too. */
    private static List<String> shortened(List<String> lines) {
        return lines.stream()
                .map(line -> line.replaceAll("\\b(io\\.gyre|javax?|org\\.jspecify)\\.[a-z.]*(?=[A-Z])", "")
                        .replaceAll("(@[\\w.]+)\\(\\)", "$1")
                        .replace('$', '.'))
                .toList();
    }
}
