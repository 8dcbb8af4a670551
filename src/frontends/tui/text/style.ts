import { Chalk } from "chalk";

export type Paint = (text: string) => string;

/**
 * Uses the terminal's own 16 colours, which suit both light and dark themes. With `NO_COLOR`, only styles such as bold
 * remain.
 */
const weight = new Chalk({ level: 1 });
const colour = new Chalk({ level: process.env.NO_COLOR ? 0 : 1 });

export const { bold, dim, italic, underline, inverse, strikethrough } = weight;
export const { red, green, yellow, blue, magenta, cyan } = colour;
export const plain: Paint = (text) => text;
