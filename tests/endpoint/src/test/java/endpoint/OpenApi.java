package endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.util.Set;
import java.util.TreeSet;

/** Holds answers to the description that the server gives of itself. */
final class OpenApi {
  private final App app;
  private final JsonNode description;
  private final Set<String> unused = new TreeSet<>();

  OpenApi(App app) throws Exception {
    this.app = app;
    description = app.get("api/openapi.json");
    // So that a field that it lacks is an error too.
    for (JsonNode schema : description.at("/components/schemas")) {
      ((ObjectNode) schema).put("additionalProperties", false);
    }
    description
        .get("paths")
        .properties()
        .forEach(
            path ->
                path.getValue().findValues("$ref").stream()
                    .filter(it -> it.asText().contains("/schemas/"))
                    .findAny()
                    .ifPresent(
                        any ->
                            path.getValue()
                                .fieldNames()
                                .forEachRemaining(it -> unused.add(it + " " + path.getKey()))));
  }

  JsonNode get(String route) throws Exception {
    return checked("get", route, app.get(route));
  }

  JsonNode post(String route) throws Exception {
    return checked("post", route, app.post(route));
  }

  /** The operations with a schema that have not been asked. */
  Set<String> unused() {
    return unused;
  }

  private JsonNode checked(String method, String route, JsonNode answer) {
    String path = "/" + route.replaceFirst("\\?.*", "");
    unused.remove(method + " " + path);
    ObjectNode schema =
        description
            .get("paths")
            .get(path)
            .get(method)
            .at("/responses/200/content/application~1json/schema")
            .deepCopy();
    schema.putObject("components").set("schemas", description.at("/components/schemas"));
    assertThat(
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(schema.toString())
                .validate(answer.toString(), InputFormat.JSON))
        .as(route)
        .isEmpty();
    return answer;
  }
}
