/** A part of a page of details. */
export interface Section {
  title: string;
  text: string;
  isDiff: boolean;
}

export const textSection = (title: string, text: string): Section => ({ title, text, isDiff: false });

export const sectionsAsText = (sections: Section[]): string =>
  sections.map(({ title, text }) => `${title}\n${text}`.trim()).join("\n\n");
