/** A question that the model puts to the user. */
export interface ModelQuestion {
  question: string;
  options: string[];
  /** Whether several options may be chosen. */
  multiple: boolean;
}

/**
 * Asks the user the model's question. Returns the chosen options and any free answer, or undefined if the user
 * declines. It has no timeout.
 */
export type Asker = (question: ModelQuestion, signal: AbortSignal) => Promise<string[] | undefined>;
