package io.heapstats.junit;

import io.heapstats.LeakOptions;
import io.heapstats.Leaks;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Gives tests a {@link LeakWatch}, and runs its checks and those of the annotations.
 *
 * <pre>{@code
 * @ExtendWith(HeapStatsExtension.class)
 * class PluginTest {
 *   @Test
 *   void unloads(LeakWatch leaks) throws IOException {
 *     leaks.expectCollected(host.load("discounts")).close();
 *   }
 * }
 * }</pre>
 *
 * <p>A test that has failed is not checked. The test's own instance counts as no holder, as it goes
 * with the test, unless its lifecycle is {@code PER_CLASS}.
 */
public final class HeapStatsExtension
    implements ParameterResolver,
        InvocationInterceptor,
        AfterTestExecutionCallback,
        AfterEachCallback {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(HeapStatsExtension.class);

  /** For {@code ExtendWith}. */
  public HeapStatsExtension() {}

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == LeakWatch.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    if (!context.getTestMethod().isPresent()) {
      throw new ParameterResolutionException(
          "A LeakWatch belongs to one test. Take it in a test, @BeforeEach or @AfterEach method.");
    }
    return watch(context);
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> first, ReflectiveInvocationContext<Method> call, ExtensionContext context)
      throws Throwable {
    first.proceed();
    annotations(context, NoGrowth.class).findFirst().ifPresent(it -> repeat(it, call, context));
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> first, ReflectiveInvocationContext<Method> call, ExtensionContext context)
      throws Throwable {
    interceptTestMethod(first, call, context);
  }

  private static void repeat(
      NoGrowth counts, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
    LeakWatch watch = watch(context);
    LeakOptions options = watch.options();
    options = counts.warmUp() == -1 ? options : options.warmUp(counts.warmUp());
    options = counts.runs() == -1 ? options : options.runs(counts.runs());
    Object[] arguments = call.getArguments().toArray();
    Object instance = context.getRequiredTestInstance();
    watch.setRepeating(true);
    try {
      Leaks.assertNoGrowth(
          () -> ReflectionSupport.invokeMethod(call.getExecutable(), instance, arguments), options);
    } finally {
      watch.setRepeating(false);
    }
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    LeakWatch watch = watch(context);
    for (Runnable limit; (limit = watch.takeLimit()) != null; ) {
      if (!context.getExecutionException().isPresent()) {
        limit.run();
      }
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    // For limits that an AfterEach method has set.
    afterTestExecution(context);
    if (context.getExecutionException().isPresent()) {
      return;
    }
    LeakOptions options = withoutTestInstances(context);
    watch(context).doomed().forEach(object -> Leaks.assertCollected(object, options));
    annotations(context, NoInstancesAfter.class)
        .flatMap(annotation -> Stream.of(annotation.value()))
        .distinct()
        .forEach(type -> Leaks.assertNoInstances(type, options));
  }

  private static LeakOptions withoutTestInstances(ExtensionContext context) {
    LeakOptions options = watch(context).options();
    for (ExtensionContext scope : scopes(context)) {
      boolean isShared = scope.getTestInstanceLifecycle().equals(Optional.of(Lifecycle.PER_CLASS));
      // The instances of enclosing classes stay with it.
      if (isShared || !scope.getTestClass().isPresent()) {
        break;
      }
      Optional<?> instance =
          context.getRequiredTestInstances().findInstance(scope.getRequiredTestClass());
      options = instance.isPresent() ? options.ignoreObject(instance.get()) : options;
    }
    return options;
  }

  private static LeakWatch watch(ExtensionContext context) {
    return Objects.requireNonNull(
        context
            .getStore(NAMESPACE)
            .getOrComputeIfAbsent(LeakWatch.class, key -> new LeakWatch(), LeakWatch.class));
  }

  /** The method's first, and then its classes' from the inside out. */
  private static <A extends Annotation> Stream<A> annotations(
      ExtensionContext context, Class<A> type) {
    return scopes(context).stream()
        .map(scope -> AnnotationSupport.findAnnotation(scope.getElement(), type))
        .filter(Optional::isPresent)
        .map(Optional::get);
  }

  private static List<ExtensionContext> scopes(ExtensionContext innermost) {
    List<ExtensionContext> scopes = new ArrayList<>();
    for (ExtensionContext at = innermost; at != null; at = at.getParent().orElse(null)) {
      scopes.add(at);
    }
    return scopes;
  }
}
