package io.gyre.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles every Java block of the README and the docs, each on its own, in one run of the compiler. */
class SamplesTest {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```java\\b[^\\n]*\\n(.*?)(^ *```|\\z)");

    /** A method or record at the margin makes a block the body of a class. Any other is the body of a method. */
    private static final Pattern MEMBER = Pattern.compile("(?m)^(?!new )\\w[^=(\\n]* \\w+\\(.*\\{$");

    /** What samples may name besides Gyre's exported packages and {@code java.base}. */
    private static final List<String> IMPORTS = List.of(
            "io.grpc.netty.*",
            "io.micrometer.core.instrument.MeterRegistry",
            "io.netty.handler.codec.compression.*",
            "io.netty.handler.codec.mqtt.*",
            "io.vertx.core.Vertx",
            "org.springframework.context.annotation.Bean");

    @Test
    void everySampleCompiles() throws IOException {
        List<Sample> samples = new ArrayList<>();
        for (Path directory : List.of(Published.ROOT, Published.ROOT.resolve("docs"))) {
            try (var pages = Files.newDirectoryStream(directory, "*.md")) {
                for (Path page : pages) {
                    samples.addAll(samplesIn(page));
                }
            }
        }
        assertThat(samples).anyMatch(sample -> sample.page.endsWith("guide.md"));
        assertThat(problems(samples)).isEmpty();
    }

    @Test
    void anErrorNamesItsPageAndLine(@TempDir Path directory) throws IOException {
        Path page = Files.writeString(directory.resolve("page.md"), """
                ```java
                Bytes fine = Bytes.of("a");
                ```
                Prose, then a method.
                ```java
                int size(Bytes bytes) {
                    return bytes.length();
                }
                ```
                """);
        assertThat(problems(samplesIn(page)))
                .singleElement()
                .asString()
                .startsWith(page + ":7: ")
                .contains("length()");
    }

    private static List<Sample> samplesIn(Path page) throws IOException {
        var imports = new StringBuilder("import module java.base;");
        for (Published module : Published.all()) {
            module.packages().forEach(name -> imports.append("import " + name + ".*;"));
        }
        IMPORTS.forEach(name -> imports.append("import " + name + ";"));

        String text = Files.readString(page);
        List<Sample> samples = new ArrayList<>();
        for (var block : BLOCK.matcher(text).results().toList()) {
            // The wrapping fits on the first line, so the compiler's line numbers are the page's.
            String padding = text.substring(0, block.start(1)).replaceAll("[^\\n]", "");
            String code = padding + block.group(1);
            String body = MEMBER.matcher(block.group(1).stripIndent()).find()
                    ? code
                    : "void run() throws Exception {" + code + "}";
            String name = page.getFileName().toString().replaceAll("\\W", "_") + padding.length();
            samples.add(new Sample(page, name, imports + "class _" + name + " {" + body + "}"));
        }
        return samples;
    }

    private static List<String> problems(List<Sample> samples) throws IOException {
        var found = new DiagnosticCollector<JavaFileObject>();
        var options = List.of("-proc:none", "-Xlint:deprecation,unchecked,rawtypes");
        var compiler = ToolProvider.getSystemJavaCompiler();
        try (var files = compiler.getStandardFileManager(found, Locale.ROOT, null)) {
            ((JavacTask) compiler.getTask(null, files, found, options, null, samples)).analyze();
        }
        return found.getDiagnostics().stream()
                .map(problem -> (problem.getSource() instanceof Sample sample
                                ? sample.page + ":" + problem.getLineNumber() + ": "
                                : "")
                        + problem.getMessage(Locale.ROOT))
                .toList();
    }

    private static final class Sample extends SimpleJavaFileObject {
        private final Path page;
        private final String source;

        Sample(Path page, String name, String source) {
            super(URI.create("sample:///" + name + ".java"), Kind.SOURCE);
            this.page = page;
            this.source = source;
        }

        @Override
        public String getCharContent(boolean ignoreEncodingErrors) {
            return source;
        }
    }
}
