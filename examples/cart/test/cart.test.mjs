import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../cart.mjs";

test("adds up the prices", () => {
  assert.equal(total([{ price: 300 }, { price: 450 }]), 750);
});

test("counts the quantity", () => {
  assert.equal(total([{ price: 300, quantity: 2 }]), 600);
});
