package io.gyre;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static java.util.stream.Collectors.toSet;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import io.gyre.buffer.Bytes;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.module.ModuleDescriptor.Exports;
import java.lang.module.ModuleFinder;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ArchitectureTest {
    /** Lowest first. A layer includes its sub-packages, and may use only itself and earlier rows. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("io.gyre.buffer.."),
            List.of("io.gyre.driver.."),
            List.of("io.gyre.transport.."),
            List.of("io.gyre.loop.."),
            List.of("io.gyre.connection.."),
            List.of("io.gyre.channel.."),
            List.of("io.gyre.client..", "io.gyre.codec..", "io.gyre.tls.."));

    private JavaClasses core;
    private Set<String> exportedToAll;

    @BeforeAll
    void readMainClasses() throws URISyntaxException {
        Path classes = Path.of(
                Bytes.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        core = new ClassFileImporter().importPath(classes);
        exportedToAll = ModuleFinder.of(classes).find("io.gyre").orElseThrow().descriptor().exports().stream()
                .filter(exports -> !exports.isQualified())
                .map(Exports::source)
                .collect(toSet());
    }

    @Test
    void everyClassBelongsToALayer() {
        classes().should().resideInAnyPackage(layersFrom(0)).check(core);
    }

    @Test
    void noLayerUsesAHigherOne() {
        for (int row = 0; row < LAYERS.size() - 1; row++) {
            check(noClasses()
                    .that()
                    .resideInAnyPackage(LAYERS.get(row).toArray(String[]::new))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(layersFrom(row + 1)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"io.gyre.client..", "io.gyre.codec..", "io.gyre.tls.."})
    void stagesUseOnlyThePublicApi(String stages) {
        var own = resideInAPackage(stages);
        var gyre = resideInAPackage("io.gyre..");
        check(noClasses()
                .that(own)
                .should()
                .dependOnClassesThat(describe(
                        "users cannot reach",
                        (JavaClass used) ->
                                gyre.test(used) && !own.test(used) && !exportedToAll.contains(used.getPackageName()))));
    }

    @Test
    void onlyDriversMakeNativeCalls() {
        check(noClasses()
                .that()
                .resideOutsideOfPackage("io.gyre.transport.*..")
                .should()
                .dependOnClassesThat(belongToAnyOf(Linker.class, SymbolLookup.class)));
    }

    @Test
    void nothingUsesJni() {
        check(noMethods().should().haveModifier(JavaModifier.NATIVE));
    }

    @Test
    void nothingUsesUnsafe() {
        // The queues in these JCTools packages are built on Unsafe. Their twins under atomic are not.
        var unsafe = resideInAnyPackage("sun..", "jdk.internal..", "org.jctools.maps..", "org.jctools.counters..")
                .or(describe(
                        "are JCTools queues built on Unsafe",
                        used -> used.getName().matches("org\\.jctools\\.queues\\.(unpadded\\.)?[MS]p[ms]c\\w+")));
        check(noClasses().should().dependOnClassesThat(unsafe));
    }

    @Test
    void nothingUsesNetty() {
        check(noClasses().should().dependOnClassesThat().resideInAPackage("io.netty.."));
    }

    private void check(ArchRule rule) {
        rule.allowEmptyShould(true).check(core);
    }

    private static String[] layersFrom(int row) {
        return LAYERS.stream().skip(row).flatMap(List::stream).toArray(String[]::new);
    }
}
