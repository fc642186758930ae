<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.gyre</groupId>
  <artifactId>gyre-parent</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <name>Gyre</name>
  <description>An event-loop networking library for Java 25.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <modules>
    <module>gyre-bom</module>
    <module>gyre-core</module>
    <module>gyre-sim</module>
    <module>gyre-openssl</module>
    <module>gyre-http</module>
    <module>gyre-netty</module>
    <module>gyre-micrometer</module>
    <module>gyre-spring-boot-starter</module>
    <module>gyre-cli</module>
    <module>examples</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- A fixed date on every entry makes the jars reproducible. -->
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <!-- A module that needs more flags for its tests sets <argLine>${test.jvm.flags} ...</argLine>. -->
    <test.jvm.flags>--enable-native-access=ALL-UNNAMED -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx1g</test.jvm.flags>
    <test.timeout>120s</test.timeout>
    <!-- The backstop, in seconds for a whole module, for a test that ignores the interrupt of test.timeout. -->
    <surefire.timeout>1200</surefire.timeout>
    <netty.version>4.2.21.Final</netty.version>
    <tcnative.version>2.0.85.Final</tcnative.version>
    <reactor-netty.version>1.4.0</reactor-netty.version>
    <vertx.version>5.2.3</vertx.version>
    <junit.version>6.1.3</junit.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>${junit.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>io.gyre</groupId>
        <artifactId>gyre-core</artifactId>
        <version>${project.version}</version>
        <type>test-jar</type>
        <scope>test</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <executions>
            <execution>
              <id>default-testCompile</id>
              <configuration>
                <useModulePath>false</useModulePath>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <argLine>${test.jvm.flags}</argLine>
            <properties>
              <configurationParameters>
                junit.jupiter.execution.timeout.default = ${test.timeout}
                junit.jupiter.execution.timeout.mode = disabled_on_debug
                junit.jupiter.execution.timeout.threaddump.enabled = true
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <!-- The plugin's own check does not notice that a class was deleted. -->
            <forceCreation>true</forceCreation>
          </configuration>
        </plugin>
        <plugin>
          <!-- A module becomes runnable by listing this plugin and setting runnable.name and runnable.main. -->
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
          <executions>
            <execution>
              <id>runnable-jar</id>
              <goals>
                <goal>shade</goal>
              </goals>
              <configuration>
                <!-- Beside the module's own jar, so that one build's output is never the next one's input. -->
                <outputFile>${project.build.directory}/${runnable.name}.jar</outputFile>
                <createDependencyReducedPom>false</createDependencyReducedPom>
                <filters>
                  <filter>
                    <artifact>*:*</artifact>
                    <excludes>
                      <exclude>**/module-info.class</exclude>
                      <exclude>META-INF/MANIFEST.MF</exclude>
                      <exclude>META-INF/INDEX.LIST</exclude>
                      <exclude>META-INF/maven/**</exclude>
                      <exclude>META-INF/native-image/**</exclude>
                    </excludes>
                  </filter>
                </filters>
                <transformers>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                    <mainClass>${runnable.main}</mainClass>
                    <manifestEntries>
                      <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                      <Implementation-Version>${project.version}</Implementation-Version>
                    </manifestEntries>
                  </transformer>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                    <resource>META-INF/io.netty.versions.properties</resource>
                  </transformer>
                </transformers>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <!-- Sources and Javadoc are built in the install phase, which keeps them out of `mvn verify`. -->
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.4.0</version>
        <executions>
          <execution>
            <id>sources-jar</id>
            <phase>install</phase>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
            <configuration>
              <forceCreation>true</forceCreation>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <doclint>all,-missing</doclint>
          <quiet>true</quiet>
          <excludePackageNames>*.internal,*.internal.*,io.gyre.driver,io.gyre.transport.*</excludePackageNames>
          <detectOfflineLinks>false</detectOfflineLinks>
        </configuration>
        <executions>
          <execution>
            <id>javadoc-jar</id>
            <phase>install</phase>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <!-- A default execution runs first in its phase, before those two jars exist. -->
          <execution>
            <id>default-install</id>
            <phase>none</phase>
          </execution>
          <execution>
            <id>install-all-jars</id>
            <goals>
              <goal>install</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <lineEndings>UNIX</lineEndings>
          <java>
            <palantirJavaFormat>
              <version>2.103.0</version>
            </palantirJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- An everyday build runs fewer seeds, in two JVMs. CI turns this off, and the long tests on, with the property. -->
      <id>quick</id>
      <activation>
        <property>
          <name>gyre.test.thorough</name>
          <value>!true</value>
        </property>
      </activation>
      <build>
        <pluginManagement>
          <plugins>
            <plugin>
              <artifactId>maven-surefire-plugin</artifactId>
              <executions>
                <execution>
                  <id>default-test</id>
                  <configuration>
                    <forkCount>2</forkCount>
                    <systemPropertyVariables>
                      <gyre.sim.maxSeeds>30</gyre.sim.maxSeeds>
                      <gyre.test.seeds>300</gyre.test.seeds>
                      <gyre.test.httpSeeds>300</gyre.test.httpSeeds>
                    </systemPropertyVariables>
                  </configuration>
                </execution>
              </executions>
            </plugin>
          </plugins>
        </pluginManagement>
      </build>
    </profile>

    <profile>
      <!-- When Maven itself runs on an older Java, find an installed JDK to compile and test with. -->
      <id>find-jdk</id>
      <activation>
        <jdk>(,25)</jdk>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-toolchains-plugin</artifactId>
            <version>3.3.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>select-jdk-toolchain</goal>
                </goals>
                <configuration>
                  <version>[25,)</version>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <!--
        The jar and Javadoc plugins read module-info.class in Maven's own JVM, whatever the toolchain, and Java 17
        refuses class file version 69 ("E"). A descriptor has no code and the same format in both, so mark it 61 ("=").
      -->
      <id>module-descriptor</id>
      <activation>
        <file>
          <exists>${basedir}/src/main/java/module-info.java</exists>
        </file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.1.0</version>
            <executions>
              <execution>
                <id>descriptor-readable-by-java-17</id>
                <phase>prepare-package</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <replaceregexp file="${project.build.outputDirectory}/module-info.class" encoding="ISO-8859-1"
                                   match="(?&lt;=\A\xCA\xFE\xBA\xBE\x00{3})E" replace="="
                                   preserveLastModified="true"/>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <!-- The formatter and Error Prone run inside Maven. .mvn/jvm.config opens the compiler's packages to them. -->
      <id>lint</id>
      <properties>
        <!-- This is -Werror. -->
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
        <!--
          FutureReturnValueIgnored: close(), flush() and schedule() return futures that most callers rightly drop.
          ReferenceEquality: loops, threads, segments and sentinels are compared by identity on purpose.
        -->
        <errorprone.flags>-XepExcludedPaths:.*/generated-(test-)?sources/.* -Xep:FutureReturnValueIgnored:OFF -Xep:ReferenceEquality:OFF -XepOpt:NullAway:AnnotatedPackages=io.gyre</errorprone.flags>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-enforcer-plugin</artifactId>
            <version>3.6.3</version>
            <executions>
              <execution>
                <id>lint-needs-java-25</id>
                <goals>
                  <goal>enforce</goal>
                </goals>
                <configuration>
                  <rules>
                    <requireJavaVersion>
                      <version>[25,)</version>
                      <message>The lint profile runs inside Maven: set JAVA_HOME to a JDK 25.</message>
                    </requireJavaVersion>
                  </rules>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-clean-plugin</artifactId>
            <executions>
              <execution>
                <!-- Classes left by a plain build look up to date, and nothing would be checked. -->
                <id>force-recompilation</id>
                <phase>initialize</phase>
                <goals>
                  <goal>clean</goal>
                </goals>
                <configuration>
                  <excludeDefaultDirectories>true</excludeDefaultDirectories>
                  <filesets>
                    <fileset>
                      <directory>${project.build.directory}</directory>
                      <includes>
                        <include>*classes/**</include>
                        <include>generated-*/**</include>
                        <include>maven-status/**</include>
                      </includes>
                    </fileset>
                  </filesets>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <!-- A module adds a processor or a flag with combine.children="append". -->
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.53.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
              <compilerArgs>
                <arg>-Xlint:all</arg>
                <arg>-Xdoclint:all,-missing</arg>
                <arg>-Xmaxwarns</arg>
                <arg>1000</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne ${errorprone.flags} -XepOpt:NullAway:JSpecifyMode=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne ${errorprone.flags} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>check-format</id>
                <phase>process-test-classes</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
