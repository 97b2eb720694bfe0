// Reads the exports of a module with the TypeScript compiler, and spells them as Markdown.

import ts from "typescript";

const FORMAT = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;
const NEWLINE_IN_A_PARAGRAPH = /(?<!\n)\n(?![\n|-]) */g;

const code = (text) => `\`${text}\``;
// Each renderer escapes a `|` in a table's code differently.
const cell = (text) => text.replaceAll(" | ", " or ").replaceAll("\n", " ");
const see = (links) => (links.length > 0 ? `See ${[...new Set(links)].join(", ")}.` : "");
const isOptional = (symbol) => Boolean(symbol.flags & ts.SymbolFlags.Optional);
const isMethod = (symbol) => Boolean(symbol.flags & ts.SymbolFlags.Method);
const nameOf = (parameter) => (ts.isIdentifier(parameter.valueDeclaration.name) ? parameter.name : "options");
const byName = (a, b) => (a.name < b.name ? -1 : 1);

/** `Client` and `Room` without their type arguments, which only matter to a game that has types of its own. */
function withoutSchemas(text) {
  const found = /\b(Client|Room)</.exec(text);
  if (!found) return text;
  let end = found.index + found[0].length;
  for (let depth = 1; depth > 0; end++) depth += { "<": 1, ">": -1 }[text[end]] ?? 0;
  return text.slice(0, found.index) + found[1] + withoutSchemas(text.slice(end));
}

export const blocks = (...parts) => parts.flat(Infinity).filter(Boolean).join("\n\n");

export class Api {
  #program;
  #checker;
  /** Gives the page on which a named type has a section already: "" for this one, and undefined for none. */
  #pageOf;
  /** The named types that what has been spelt so far mentions. */
  #mentioned = new Map();

  constructor(program, pageOf) {
    [this.#program, this.#checker, this.#pageOf] = [program, program.getTypeChecker(), pageOf];
  }

  /** By name. */
  exportsOf(path) {
    const checker = this.#checker;
    const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(this.#program.getSourceFile(path)));
    return new Map(symbols.map((each) => [each.name, each.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each]));
  }

  /** A section for a function or an object. */
  value(symbol) {
    const type = this.#checker.getTypeOfSymbol(symbol);
    if (type.getCallSignatures().length) return blocks(`### ${symbol.name}`, this.#calls(symbol.name, type.getCallSignatures(), symbol));
    return blocks(`### ${symbol.name}`, this.#describe(symbol), this.#table("Property", type.getProperties()));
  }

  /** A class's description and members. `prefix` stands for an instance in the headings of its methods. */
  members(symbol, prefix, { type = this.#checker.getDeclaredTypeOfSymbol(symbol), shows = () => true, isMade = false } = {}) {
    const members = type.getProperties().filter((each) => !/^(#|__[#@])/.test(each.name) && shows(each));
    const method = (each) => [`### ${prefix}.${each.name}`, this.#calls(each.name, this.#checker.getTypeOfSymbol(each).getCallSignatures(), each)];
    return blocks(
      this.#describe(symbol),
      isMade && this.#calls(`new ${symbol.name}`, this.#checker.getTypeOfSymbol(symbol).getConstructSignatures()),
      this.#table("Property", members.filter((each) => !isMethod(each))),
      members.filter(isMethod).sort(byName).map(method),
    );
  }

  /** A table of the events that an interface names, without those of the interface `beyond`. */
  events(symbol, beyond) {
    const eventsOf = (each) => (each ? this.#checker.getDeclaredTypeOfSymbol(each).getProperties() : []);
    const others = eventsOf(beyond).map(({ name }) => name);
    return this.#table("Event", eventsOf(symbol).filter(({ name }) => !others.includes(name)).sort(byName), "Data");
  }

  /** The type of an exported variable. */
  typeOf(symbol) {
    return this.#checker.getTypeOfSymbol(symbol);
  }

  /** A section for each named type that has been mentioned, and for those that they mention. Call it last. */
  types() {
    const sections = new Map();
    for (const [name, symbol] of this.#mentioned) {
      const declaration = symbol.declarations[0];
      const type = this.#checker.getDeclaredTypeOfSymbol(symbol);
      const isAlias = !(type.flags & ts.TypeFlags.Object) || type.getProperties().length === 0;
      const text = isAlias && this.#spell(type, ts.TypeFormatFlags.InTypeAlias);
      const body = isAlias ? [code(text), see(this.#links(text, declaration))] : this.#table("Key", type.getProperties());
      sections.set(name, blocks(`### ${name}`, this.#describe(symbol), body));
    }
    return [...sections.keys()].sort().map((name) => sections.get(name));
  }

  #describe(thing) {
    // In JavaScript, a property's comment follows its type.
    const tag = thing.valueDeclaration && ts.getJSDocTypeTag(thing.valueDeclaration);
    const text = ts.displayPartsToString(thing.getDocumentationComment(this.#checker)) || ts.getTextOfJSDocComment(tag?.comment);
    return (text ?? "").replace(NEWLINE_IN_A_PARAGRAPH, " ");
  }

  /** Without what only a type checker needs. */
  #spell(type, flags = 0) {
    return withoutSchemas(this.#checker.typeToString(type, undefined, FORMAT | flags))
      .replace(/import\("[^"]*"\)\./g, "")
      .replace(/Readonly<(Record<[^<>]*>)>/g, "$1")
      .replace(/\(string & \{\}\)/g, "string")
      .replace(/(\?: [^;:]*?) \| undefined(?=[;)])/g, "$1")
      .replace(/ \| undefined(?=;)/g, "")
      .replace(/; \}/g, " }");
  }

  #spellTypeOf(symbol, mayBeLeftOut) {
    const type = this.#checker.getTypeOfSymbol(symbol);
    const text = this.#spell((type.isTypeParameter() && type.getConstraint()) || type);
    return mayBeLeftOut ? text.replace(/ \| undefined$/, "") : text;
  }

  #calls(name, signatures, symbol) {
    const [described, links] = [new Set(), []];
    const parts = signatures.map((signature) => {
      const text = `${name}(${this.#parameters(signature).join(", ")})`;
      const whole = symbol ? `${text}: ${this.#spell(signature.getReturnType())}` : text;
      const description = this.#describe(signature) || (symbol && this.#describe(symbol));
      const isRepeated = described.has(description);
      described.add(description);
      links.push(...this.#links(whole.slice(name.length), signature.declaration));
      const notes = signature.parameters.filter((each) => this.#describe(each)).map((each) => `- ${code(nameOf(each))}: ${this.#describe(each)}`);
      return [code(whole), !isRepeated && description, notes.join("\n")];
    });
    return [parts, see(links)];
  }

  #parameters(signature) {
    return signature.parameters.flatMap((symbol) => {
      const declaration = symbol.valueDeclaration;
      const mayBeLeftOut = this.#checker.isOptionalParameter(declaration);
      const type = this.#spellTypeOf(symbol, mayBeLeftOut);
      // A rest parameter that is a tuple stands for the parameters that it names.
      if (type.startsWith("[") && declaration.dotDotDotToken) return type.slice(1, -1).replace(/ \| undefined|, \w+\?: undefined/g, "");
      if (declaration.dotDotDotToken) return `...${symbol.name}: ${type}`;
      return `${nameOf(symbol)}${mayBeLeftOut ? "?" : ""}: ${type}`;
    });
  }

  #table(title, symbols, typeTitle = "Type") {
    const rows = symbols.map((symbol) => {
      const type = this.#spellTypeOf(symbol, isOptional(symbol));
      const meaning = `${this.#describe(symbol)} ${see(this.#links(type, symbol.declarations[0]))}`.trim();
      return `| ${code(symbol.name + (isOptional(symbol) ? "?" : ""))} | ${cell(code(type))} | ${cell(meaning)} |`;
    });
    return rows.length > 0 && [`| ${title} | ${typeTitle} | Meaning |`, "|---|---|---|", ...rows].join("\n");
  }

  /** Links to the named types in `text`, as they are known at `node`. */
  #links(text, node) {
    return (text.match(/\b[A-Z]\w+/g) ?? []).flatMap((name) => {
      const page = this.#pageOf(name);
      if (page !== undefined) return `[${name}](${page}#${name.toLowerCase()})`;
      const symbol = this.#checker.resolveName(name, node, ts.SymbolFlags.Type, false);
      const file = symbol?.declarations?.[0].getSourceFile();
      if (!file || this.#program.isSourceFileDefaultLibrary(file) || symbol.flags & ts.SymbolFlags.TypeParameter) return [];
      if (!(symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Alias))) this.#mentioned.set(name, symbol);
      return `[${name}](#${name.toLowerCase()})`;
    });
  }
}
