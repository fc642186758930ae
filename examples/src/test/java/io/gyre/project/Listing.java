package io.gyre.project;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes out a type as its users see it, with every name qualified, in an order that no edit of the source changes. */
final class Listing {
    private static final int SHOWN = Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL | Modifier.ABSTRACT;

    private Listing() {}

    /** The declaration, then a line for each member. A hidden superclass is listed as part of its subclass. */
    static List<String> of(Class<?> type, Predicate<Class<?>> exported) {
        List<Class<?>> parts = new ArrayList<>(List.of(type));
        while (parts.getLast().getSuperclass() != null
                && !Published.isPublic(parts.getLast().getSuperclass())) {
            parts.add(parts.getLast().getSuperclass());
        }
        List<String> lines = new ArrayList<>(List.of(declaration(type, parts, exported)));
        List<String> members = new ArrayList<>();
        if (type.isEnum()) {
            members.add(join("", Stream.of(type.getEnumConstants()), ""));
        }
        visible(type, parts.stream().flatMap(part -> Stream.of(part.getDeclaredFields())))
                .filter(field -> !field.isEnumConstant())
                .forEach(field -> members.add(field(field)));
        visible(type, Stream.of(type.getDeclaredConstructors())).forEach(made -> members.add(executable(made)));
        // The sort is stable, so an override comes before the hidden superclass's method that it replaces.
        Set<String> signatures = new HashSet<>();
        visible(type, parts.stream().flatMap(part -> Stream.of(part.getDeclaredMethods())))
                .filter(method -> !(type.isEnum() && method.getName().matches("values|valueOf")))
                .filter(method -> signatures.add(method.getName() + Arrays.toString(method.getParameterTypes())))
                .forEach(method -> members.add(executable(method)));
        members.stream().distinct().forEach(member -> lines.add("    " + member));
        return lines;
    }

    private static <M extends Member> Stream<M> visible(Class<?> type, Stream<M> members) {
        boolean closed = Modifier.isFinal(type.getModifiers()) || type.isSealed();
        int access = closed ? Modifier.PUBLIC : Modifier.PUBLIC | Modifier.PROTECTED;
        return members.filter(member -> !member.isSynthetic() && (member.getModifiers() & access) != 0)
                .sorted(comparing((M member) -> !Modifier.isStatic(member.getModifiers()))
                        .thenComparing(Member::getName)
                        .thenComparing(member -> member instanceof Executable call ? parameters(call) : ""));
    }

    private static String declaration(Class<?> type, List<Class<?>> parts, Predicate<Class<?>> exported) {
        var line = new StringBuilder(annotations(type) + kind(type) + " " + type.getName());
        line.append(typeParameters(type.getTypeParameters()));
        if (type.isRecord()) {
            var components = Stream.of(type.getRecordComponents());
            line.append(
                    '(' + join("", components.map(each -> each.getAnnotatedType() + " " + each.getName()), "") + ')');
        }
        // A hidden superclass's type arguments are part of the signature all the same.
        var supertypes = parts.stream()
                .map(Class::getAnnotatedSuperclass)
                .filter(parent -> parent != null && !(parent.getType() instanceof Class<?> raw && parts.contains(raw)))
                .filter(parent -> !parent.toString().matches("java\\.lang\\.(Object|Record|Enum<.*)"));
        line.append(join(" extends ", supertypes, ""));
        if (!type.isAnnotation()) {
            var interfaces = parts.stream().flatMap(part -> Stream.of(part.getAnnotatedInterfaces()));
            line.append(join(
                    type.isInterface() ? " extends " : " implements ",
                    sorted(interfaces).distinct(),
                    ""));
        }
        if (type.isSealed()) {
            var permitted = Stream.of(type.getPermittedSubclasses())
                    .map(each -> exported.test(each) ? each.getName() : "(hidden)");
            line.append(join(" permits ", sorted(permitted).distinct(), ""));
        }
        return line.toString();
    }

    private static String kind(Class<?> type) {
        String sealed = type.isSealed() ? "sealed " : "";
        if (type.isAnnotation()) {
            return "@interface";
        } else if (type.isInterface()) {
            return sealed + "interface";
        } else if (type.isEnum()) {
            return "enum";
        }
        return type.isRecord() ? "record" : modifiers(type.getModifiers()) + sealed + "class";
    }

    private static String field(Field field) {
        return annotations(field) + modifiers(field.getModifiers()) + field.getAnnotatedType() + " " + field.getName();
    }

    private static String executable(Executable call) {
        String generics = typeParameters(call.getTypeParameters());
        String name = call.getDeclaringClass().getSimpleName();
        String fallback = "";
        String modifiers = modifiers(call.getModifiers());
        if (call instanceof Method method) {
            name = method.getAnnotatedReturnType() + " " + method.getName();
            modifiers = method.isDefault() ? "default " : modifiers;
            // The array spells out a default that is itself an array.
            String value = Arrays.deepToString(new Object[] {method.getDefaultValue()});
            fallback = method.getDefaultValue() == null ? "" : " default " + value.substring(1, value.length() - 1);
        }
        return annotations(call) + modifiers + (generics.isEmpty() ? "" : generics + " ") + name + "("
                + parameters(call) + ")" + join(" throws ", sorted(Stream.of(call.getAnnotatedExceptionTypes())), "")
                + fallback;
    }

    private static String parameters(Executable call) {
        String list = join("", Stream.of(call.getAnnotatedParameterTypes()), "");
        return call.isVarArgs() ? list.replaceFirst("\\[]$", "...") : list;
    }

    private static String typeParameters(TypeVariable<?>[] variables) {
        return join("<", Stream.of(variables).map(Listing::typeParameter), ">");
    }

    private static String typeParameter(TypeVariable<?> variable) {
        String bounds = Stream.of(variable.getAnnotatedBounds())
                .map(AnnotatedType::toString)
                .collect(joining(" & "));
        return variable.getName() + (bounds.equals("java.lang.Object") ? "" : " extends " + bounds);
    }

    static String annotations(AnnotatedElement element) {
        return Stream.of(element.getDeclaredAnnotations())
                .filter(annotation ->
                        !annotation.annotationType().getSimpleName().equals("ExtendWith"))
                .map(Annotation::toString)
                .sorted()
                .map(text -> text + " ")
                .collect(joining());
    }

    private static String modifiers(int all) {
        return (all & SHOWN) == 0 ? "" : Modifier.toString(all & SHOWN) + " ";
    }

    private static Stream<String> sorted(Stream<?> items) {
        return items.map(Object::toString).sorted();
    }

    /** The items between a prefix and a suffix, or nothing if there are none. */
    private static String join(String prefix, Stream<?> items, String suffix) {
        String list = items.map(Object::toString).collect(joining(", "));
        return list.isEmpty() ? "" : prefix + list + suffix;
    }
}
