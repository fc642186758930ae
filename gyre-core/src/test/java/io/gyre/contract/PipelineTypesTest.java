package io.gyre.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipelineTypesTest {
    /** Each line that ends in "no" is the line before it with one type wrong. */
    private static final String SOURCE = """
            import io.gyre.buffer.*;
            import io.gyre.channel.*;
            import io.gyre.codec.Codecs;
            class Pipelines {
              void build(Pipeline<Buffer, Buffer> p, Handler<String, String> text, Filter<String, String> filter) {
                p.add(Codecs.lines()).handle(text);
                p.add(Codecs.lengthPrefixed(4)).handle(text); // no
                p.add(Codecs.lines()).handle((channel, line) -> channel.write(line));
                p.add(Codecs.lines()).handle((channel, line) -> channel.write(line.length())); // no
                p.add(Codecs.lines()).add(filter);
                p.add(Codecs.lines()).add(Codecs.lines()); // no
                p.add(Codecs.lines()).position().insert(filter);
                p.position().insert(filter); // no
                p.position().upgrade(q -> q.add(Codecs.lines()).handle(text)).write("x");
                p.position().upgrade(q -> q.add(Codecs.lines()).handle(text)).write(new Buffer()); // no
              }
            }
            """;

    @Test
    void aMistypedPipelineDoesNotCompile(@TempDir Path output) {
        var diagnostics = new DiagnosticCollector<JavaFileObject>();
        var source = SimpleJavaFileObject.forSource(URI.create("string:///Pipelines.java"), SOURCE);
        var options = List.of("-proc:none", "-d", output.toString(), "-cp", System.getProperty("java.class.path"));
        ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, diagnostics, options, null, List.of(source))
                .call();

        List<String> lines = SOURCE.lines().toList();
        assertThat(diagnostics.getDiagnostics())
                .filteredOn(found -> found.getKind() == Diagnostic.Kind.ERROR)
                .map(error -> lines.get((int) error.getLineNumber() - 1))
                .isEqualTo(lines.stream().filter(line -> line.endsWith("// no")).toList());
    }
}
