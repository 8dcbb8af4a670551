import { compose, type Phrase } from "../../util/phrase.ts";

const BAR_COLUMNS = 20;
const SHOW_EVERY_MS = 200;

/** Shows progress counts as a label with a bar. Nothing is shown for work that ends quickly. */
export function showProgress(label: Phrase, show: (phrase: Phrase) => void): (done: number, total: number) => void {
  let shownAt = performance.now();
  return (done, total) => {
    if (performance.now() - shownAt < SHOW_EVERY_MS) return;
    shownAt = performance.now();
    const bar = "#".repeat(Math.floor((done / total) * BAR_COLUMNS)).padEnd(BAR_COLUMNS, "-");
    show(compose((language) => `${label[language]} [${bar}] ${done}/${total}`));
  };
}
