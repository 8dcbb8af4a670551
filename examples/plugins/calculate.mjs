// The model writes the expression, so it is parsed as arithmetic and never run as code.
export function register(registry) {
  registry.register({
    name: "calculate",
    description: "Work out an arithmetic expression with + - * / ^ and parentheses.",
    parameters: {
      type: "object",
      properties: { expression: { type: "string", maxLength: 1000, description: "e.g. (2 + 3) * 4^2" } },
      required: ["expression"],
    },
    readOnly: true,
    handler: ({ expression }) => calculate(expression),
  });
}

/** Recursive descent: one function for each level of precedence, loosest first. */
function calculate(expression) {
  const tokens = expression.match(/(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|\S/gi) ?? [];
  const take = (...symbols) => symbols.includes(tokens[0]) && tokens.shift();
  // What a handler throws is what the model reads, so it says what to mend.
  const expected = (what) => new Error(`expected ${what}, but found ${tokens[0] ? `"${tokens[0]}"` : "the end"}.`);

  function sum() {
    let value = product();
    for (let sign = take("+", "-"); sign; sign = take("+", "-")) value += sign === "+" ? product() : -product();
    return value;
  }

  function product() {
    let value = power();
    for (let sign = take("*", "/"); sign; sign = take("*", "/")) {
      value = sign === "*" ? value * power() : value / power();
    }
    return value;
  }

  function power() {
    if (take("-")) return -power();
    const base = operand();
    return take("^") ? base ** power() : base;
  }

  function operand() {
    if (!take("(")) {
      if (Number.isNaN(Number(tokens[0]))) throw expected("a number");
      return Number(tokens.shift());
    }
    const value = sum();
    if (!take(")")) throw expected('")"');
    return value;
  }

  const value = sum();
  if (tokens.length > 0) throw expected("an operator");
  if (!Number.isFinite(value)) throw new Error("the result is not a finite number.");
  return value;
}
