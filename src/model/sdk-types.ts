// Ways to adapt the SDK's types, which describe OpenAI's own servers, to what other endpoints send and take.

/** `Base`, with the fields of `Extension` added to it or in place of its own. */
export type Extended<Base, Extension> = Base extends unknown ? Omit<Base, keyof Extension> & Extension : never;

/** A value as a gateway may send it: any field may be missing, at any depth. */
export type Received<Value> = Value extends (infer Item)[]
  ? Received<Item>[]
  : Value extends object
    ? { [Key in keyof Value]?: Received<Value[Key]> }
    : Value;

type KeysOf<Union> = Union extends unknown ? keyof Union : never;
type ValueAt<Union, Key> = Union extends unknown ? (Key extends keyof Union ? Union[Key] : never) : never;

/** One received object with the fields of every member of `Union`, for a payload whose `type` may be missing. */
export type Merged<Union> = { [Key in KeysOf<Union>]?: Received<ValueAt<Union, Key>> };
