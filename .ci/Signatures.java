import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.lang.reflect.AccessFlag;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;

/** Takes a module's compiled classes and a directory, and copies the exported types there without their code. */
final class Signatures {
    private static final ClassFile FILES = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL);

    /** Private fields stay, because serialVersionUID is one. */
    private static final ClassTransform STRIP = ClassTransform.dropping(
                    part -> part instanceof MethodModel method && method.flags().has(AccessFlag.PRIVATE))
            .andThen(ClassTransform.transformingMethods(MethodTransform.dropping(part -> part instanceof CodeModel)));

    public static void main(String[] args) throws IOException {
        Path classes = Path.of(args[0]);
        ModuleReference module = ModuleFinder.of(classes).findAll().iterator().next();
        for (var export : module.descriptor().exports()) {
            if (export.isQualified()) {
                continue;
            }
            Path directory = classes.resolve(export.source().replace('.', '/'));
            try (var found = Files.newDirectoryStream(directory, "*.class")) {
                for (Path file : found) {
                    ClassModel type = FILES.parse(file);
                    if (type.flags().has(AccessFlag.PUBLIC)) {
                        copy(type, classes, Path.of(args[1]));
                    }
                }
            }
        }
    }

    /** Also copies the type's supertypes, because one that is not public can still give it public methods. */
    private static void copy(ClassModel type, Path from, Path to) throws IOException {
        Path copy = to.resolve(type.thisClass().asInternalName() + ".class");
        Files.createDirectories(copy.getParent());
        Files.write(copy, FILES.transformClass(type, STRIP));
        var supertypes = new ArrayList<>(type.interfaces());
        type.superclass().ifPresent(supertypes::add);
        for (var supertype : supertypes) {
            Path file = from.resolve(supertype.asInternalName() + ".class");
            if (Files.exists(file)) {
                copy(FILES.parse(file), from, to);
            }
        }
    }
}
