/** The price of a cart, in cents. */
export function total(items) {
  let sum = 0;
  for (const item of items) sum += item.price;
  return sum;
}
