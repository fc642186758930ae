package io.gyre;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import io.gyre.buffer.Bytes;
import io.gyre.driver.Socket;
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
                .and()
                .resideOutsideOfPackage("io.gyre.tls.internal") // The seam to the engines.
                .should()
                .dependOnClassesThat(describe(
                        "users cannot reach",
                        (JavaClass used) ->
                                gyre.test(used) && !own.test(used) && !exportedToAll.contains(used.getPackageName()))));
    }

    @Test
    void connectionsAndChannelsKeepTheirMutableFieldsPrivate() {
        assertThat(exportedToAll).doesNotContain("io.gyre.connection");
        fields().that()
                .areDeclaredInClassesThat()
                .resideInAnyPackage("io.gyre.connection", "io.gyre.channel")
                .and()
                .areNotFinal()
                .should()
                .bePrivate()
                .check(core);
    }

    @Test
    void theHelpersOfAConnectionKnowNeitherItNorEachOther() {
        for (String helper : List.of("SendQueue", "Writability", "CloseTimer", "ConnectionState")) {
            var others = named("Connection|Sender|Closer|Timing|LoopCore|SendQueue|Writability|CloseTimer")
                    .and(not(named(helper)));
            noClasses().that(named(helper)).should().dependOnClassesThat(others).check(core);
        }
    }

    @Test
    void onlyTheOwnerOfASocketCallsIt() {
        var owners = named("Connection|MovableConnection|Acceptor|Dialer|UdpEndpoint|SocketSettings");
        // These hand a socket to its owner, and do not keep it.
        var openers = named("Server|Connector|SocketCopies|UdpBootstrap|UdpChannel");
        noClasses()
                .that(resideInAnyPackage("io.gyre.connection", "io.gyre.channel")
                        .and(not(owners.or(openers))))
                .should()
                .callMethodWhere(target(owner(assignableTo(Socket.class))))
                .check(core);
        noFields()
                .that()
                .areDeclaredInClassesThat(resideInAPackage("io.gyre.channel"))
                .should()
                .haveRawType(assignableTo(Socket.class))
                .check(core);
    }

    /** A connection must be able to move to another loop by changing one object. */
    @Test
    void noPartOfAConnectionButItselfKeepsALoopOrItsPool() {
        var parts = named(
                "Sender|SendQueue|Writability|Closer|CloseTimer|Timing|ConnectionTimer|PipelineRunner|Channel"
                        + "|\\w*Node|NodeList|\\w+Dispatcher|ChannelTimers|StageContext|StageOutput|FileTransfer|TlsConnection");
        noFields()
                .that()
                .areDeclaredInClassesThat(parts)
                .should()
                .haveRawType(named("LoopCore|EventLoop|SegmentPool|Driver|EngineBuffers"))
                .check(core);
    }

    @Test
    void onlyTheNodeListChangesLinks() {
        noClasses()
                .that(not(named("NodeList")))
                .should()
                .callMethodWhere(target(owner(named("\\w*Node"))).and(target(nameMatching("link\\w+|unlinked"))))
                .check(core);
    }

    @Test
    void theBuiltInHandlersNeverReachIntoAPipeline() {
        noClasses()
                .that(named("Offload|Pipe|BlockingChannel|ChannelGroup"))
                .should()
                .dependOnClassesThat(named("\\w*Node|NodeList|\\w+Dispatcher|PipelineRunner|Connection|Sender"))
                .check(core);
    }

    /** Gyre's classes whose simple names match, with the classes nested in them. */
    private static DescribedPredicate<JavaClass> named(String names) {
        return describe(names, type -> type.getName().matches("io\\.gyre\\.[a-z.]+(" + names + ")(\\$.*)?"));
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
