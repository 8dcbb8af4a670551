import { extname } from "node:path";
import { lookUp } from "../../util/text.ts";

/** What Reins needs to know about one tree-sitter grammar. The lists hold the grammar's node types. */
export interface Language {
  grammar: string;
  /** Nodes that always define a name. */
  definitions: string[];
  /** Nodes that give a name to a value. They count at the top of a file, and elsewhere if the value is a function. */
  bindings?: string[];
  /** Macros make valid code look broken to the grammar, so its errors are not reported. */
  hasMacros?: true;
}

const JAVASCRIPT = {
  definitions: [
    "function_declaration",
    "function_expression",
    "generator_function_declaration",
    "class_declaration",
    "method_definition",
  ],
  bindings: ["variable_declarator", "field_definition", "pair", "expression_statement", "export_statement"],
};
const TYPESCRIPT = {
  definitions: [
    ...JAVASCRIPT.definitions,
    "abstract_class_declaration",
    "abstract_method_signature",
    "enum_declaration",
    "function_signature",
    "interface_declaration",
    "internal_module",
    "method_signature",
    "type_alias_declaration",
  ],
  bindings: [...JAVASCRIPT.bindings, "public_field_definition"],
};
const JAVA_AND_C_SHARP = ["class", "interface", "enum", "record", "method", "constructor"];
const withSuffix = (suffix: string, names: string[]): string[] => names.map((name) => `${name}_${suffix}`);

const LANGUAGES: [extensions: string, Language][] = [
  [".js .jsx .mjs .cjs", { grammar: "javascript", ...JAVASCRIPT }],
  [".ts .mts .cts", { grammar: "typescript", ...TYPESCRIPT }],
  [".tsx", { grammar: "tsx", ...TYPESCRIPT }],
  [
    ".py .pyi .pyw",
    {
      grammar: "python",
      definitions: ["function_definition", "class_definition"],
      bindings: ["expression_statement"],
    },
  ],
  [
    ".go",
    {
      grammar: "go",
      definitions: ["function_declaration", "method_declaration", "method_elem", "type_spec", "type_alias"],
      bindings: ["const_spec", "var_spec"],
    },
  ],
  [
    ".rs",
    {
      grammar: "rust",
      definitions: [
        ...withSuffix("item", ["function", "function_signature", "struct", "enum", "union", "trait", "impl"]),
        ...withSuffix("item", ["mod", "type", "const", "static"]),
        "macro_definition",
      ],
    },
  ],
  [".java", { grammar: "java", definitions: withSuffix("declaration", [...JAVA_AND_C_SHARP, "annotation_type"]) }],
  [
    ".cs",
    {
      grammar: "c-sharp",
      definitions: withSuffix("declaration", [...JAVA_AND_C_SHARP, "struct", "property", "delegate"]),
      hasMacros: true,
    },
  ],
  [
    ".c .h .cc .cpp .cxx .hh .hpp",
    {
      grammar: "cpp",
      definitions: ["function_definition", ...withSuffix("specifier", ["class", "struct", "enum", "union"])],
      hasMacros: true,
    },
  ],
];

const BY_EXTENSION = Object.fromEntries(
  LANGUAGES.flatMap(([extensions, language]) => extensions.split(" ").map((extension) => [extension, language])),
);

export const EXTENSIONS = Object.keys(BY_EXTENSION);

/** A file larger than this is probably generated or bundled, and parsing it would freeze the screen. */
export const MAX_PARSED_BYTES = 2 * 2 ** 20;

export const findLanguage = (path: string): Language | undefined => lookUp(BY_EXTENSION, extname(path).toLowerCase());
