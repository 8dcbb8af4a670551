/** Gives each owner, such as a project or a checkout, its own value on first use. This is how a feature keeps its state. */
export function attachTo<Owner extends object, Value>(create: (owner: Owner) => Value): (owner: Owner) => Value {
  const values = new WeakMap<Owner, Value>();
  return (owner) => {
    if (!values.has(owner)) values.set(owner, create(owner));
    return values.get(owner) as Value;
  };
}
