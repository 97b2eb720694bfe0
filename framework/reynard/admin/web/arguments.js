// Turns the JSON Schema of a command's arguments into fields.
import { field } from "./forms.js";

/** Without the reference, and without the null of an optional value. */
function essence(schema, definitions) {
  if (schema.$ref) return definitions[schema.$ref.split("/").at(-1)];
  const others = schema.anyOf?.filter((each) => each.type !== "null");
  return others?.length === 1 ? essence(others[0], definitions) : schema;
}

/** A sketch of a value, as the placeholder of a JSON field. */
function sketch(given, definitions, depth = 3) {
  const schema = essence(given, definitions);
  const inner = (each) => (depth ? sketch(each, definitions, depth - 1) : "…");
  if (schema.enum) return schema.enum.map((each) => JSON.stringify(each)).join(" | ");
  if (schema.anyOf) return schema.anyOf.map(inner).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(inner).join(", ")}]`;
  if (schema.type === "array") return `[${inner(schema.items ?? {})}, …]`;
  if (schema.properties) return `{${Object.entries(schema.properties).map(([name, each]) => `"${name}": ${inner(each)}`).join(", ")}}`;
  return schema.type ?? "any JSON";
}

function fieldFor(name, given, isRequired, definitions) {
  const schema = essence(given, definitions);
  const placeholder = "default" in given ? JSON.stringify(given.default) : "";
  const values = schema.enum ?? (schema.type === "boolean" ? [true, false] : null);
  let made;
  if (values) {
    const unset = isRequired ? [] : [[`Default ${placeholder}`, undefined]];
    made = field(name, name, { choices: [...unset, ...values.map((each) => [String(each), each])] });
  } else if (schema.type === "integer" || schema.type === "number") {
    // Bounds are shown and not enforced: seeing the server refuse is part of the point.
    const bounds = [schema.minimum !== undefined && `from ${schema.minimum}`, schema.maximum !== undefined && `to ${schema.maximum}`];
    made = field(name, name, { type: "number", step: "any", placeholder: placeholder || [schema.type, ...bounds].filter(Boolean).join(" ") });
  } else if (schema.type === "string") {
    const text = field(name, name, { placeholder: placeholder || "string" });
    made = { ...text, read: () => text.read() ?? (isRequired ? "" : undefined) };
  } else {
    made = field(name, name, { type: "json", placeholder: sketch(given, definitions) });
  }
  return made;
}

export function fieldsFor({ properties, required = [], $defs }) {
  return Object.entries(properties).map(([name, each]) => fieldFor(name, each, required.includes(name), $defs));
}
