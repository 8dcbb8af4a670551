// A declared tool is any program that reads its arguments as JSON on stdin and prints its result.
import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";

const query = await json(process.stdin);
const csv = await readFile(new URL("../data/sample-sales.csv", import.meta.url), "utf8");

const [, ...lines] = csv.trim().split("\n");
const sales = lines
  .map((line) => line.split(","))
  .map(([date, region, amount]) => ({ date, region, cents: Math.round(amount * 100) }))
  .filter(({ date }) => date >= query.start_date && date <= query.end_date)
  .filter(({ region }) => !query.region || region === query.region);
const total = sales.reduce((sum, { cents }) => sum + cents, 0) / 100;

console.log(JSON.stringify({ orders: sales.length, total, source: "sample data" }));
