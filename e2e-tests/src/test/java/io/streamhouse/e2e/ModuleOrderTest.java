package io.streamhouse.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ModuleOrderTest {
    private static final List<String> ORDER = Stream.of(
                    "catalog", "storage", "connectors", "tiering", "sql", "jobs", "server")
            .map(ModuleOrderTest::module)
            .toList();
    private static final String SERVICE = module("catalog.service");
    private static final String SANDBOX = module("sandbox");
    private static JavaClasses product;

    private static String module(String name) {
        return "io.streamhouse." + name + "..";
    }

    @BeforeAll
    static void load() {
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        product = new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                .withImportOption(
                        location -> !location.contains("-tests.jar") && !location.contains("/io/streamhouse/e2e/"))
                .importPackages("io.streamhouse");
    }

    @Test
    void everyClassHasItsPlaceInTheOrder() {
        classes()
                .that()
                .resideOutsideOfPackage(SANDBOX)
                .should()
                .resideInAnyPackage(ORDER.toArray(String[]::new))
                .check(product);
    }

    @Test
    void noModuleUsesALaterOne() {
        for (int index = 1; index < ORDER.size(); index++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(ORDER.subList(0, index).toArray(String[]::new))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(ORDER.get(index))
                    .check(product);
        }
    }

    @Test
    void theCatalogApiHasNoEngineClasses() {
        classes()
                .that(resideInAPackage(module("catalog")).and(not(resideInAPackage(SERVICE))))
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(
                        module("catalog"),
                        "java..",
                        "javax.net.ssl..",
                        "com.fasterxml.jackson..",
                        "org.jspecify..",
                        "org.slf4j.."))
                .check(product);
    }

    @Test
    void onlyTheServerUsesTheCatalogService() {
        noClasses()
                .that()
                .resideOutsideOfPackages(SERVICE, module("server"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(SERVICE)
                .check(product);
    }

    @Test
    void theSandboxStandsAloneAndOnlyTheCommandLineUsesIt() {
        noClasses()
                .that()
                .resideInAPackage(SANDBOX)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ORDER.toArray(String[]::new))
                .check(product);
        noClasses()
                .that()
                .resideOutsideOfPackages(SANDBOX, module("server.cli"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(SANDBOX)
                .check(product);
    }
}
