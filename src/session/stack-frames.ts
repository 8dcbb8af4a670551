import { indentOf } from "../util/text.ts";

/** A line that begins a frame of a stack trace, in one runtime's format. */
interface FrameFormat {
  start: RegExp;
  /** What the next line must match, where `start` alone also matches ordinary text such as source code. */
  secondLine?: RegExp;
  /** Whether a line still belongs to the frame that `first` began. */
  continues?(line: string, first: string, index: number): boolean;
  /** Matches a stack frame from library code. It is tested against all lines of the frame. */
  library: RegExp;
  /** The frame in which the error arose is the last of a trace, and not the first. */
  isInnermostLast?: true;
}

interface Frame {
  format: FrameFormat;
  lines: string[];
}

const MAX_LINE_LENGTH = 1000;
const PYTHON_LIBRARY = /^[^\n]*(?:[\\/](?:site|dist)-packages[\\/]|[\\/]lib[\\/]python[\d.]+[\\/]|\\Lib\\|"<frozen )/;
/**
 * Matches a frame from an installed package. Such a frame can be useful if the error arose there, unlike a frame from
 * the runtime.
 */
const PACKAGE = /node_modules|-packages[\\/]|\/pkg\/mod\/|\/\.cargo\/|\/gems\/|at org\.(?!junit|opentest4j)/;

/** A frame's source line is indented under it. So may be a frame of another runtime, whose output is mixed in. */
const isSourceUnder = (line: string, first: string): boolean => indentOf(line) > indentOf(first) && !findFormat(line);

const FORMATS: FrameFormat[] = [
  // Stack frames of Java, Kotlin and .NET
  {
    start: /^\s+at [\w.$/@]+[.$][\w$<>`[\],]+\((?!.*:\d+:\d+\))/,
    library:
      /at (?:app\/\/)?(?:javax?|jakarta|jdk|sun|kotlinx?|scala|junit|worker|System|Microsoft|Xunit|NUnit|org\.(?:junit|opentest4j|testng|mockito|assertj|gradle|springframework|hibernate|apache\.(?:maven|catalina|tomcat|coyote)))\./,
  },
  // Stack frames of JavaScript, also in the form that Vitest and TAP print
  {
    start:
      /^\s+(?:at |❯ )(?:.*:\d+:\d+\)?|.* \((?:<anonymous>|native|index \d+)\))$|^\s+(?:.* \(|async )?node:[\w/]+:\d+:\d+\)?$|^\s+(?:new |async )?[\w.]+ \(<anonymous>\)$/,
    library: /[ (]node:|node_modules[\\/]|\((?:<anonymous>|native|index \d+)\)$/,
  },
  // Stack frames of Python, including pytest's short tracebacks
  {
    start: /^\s*File ".*", line \d+, in |^\S+\.py:\d+: in /,
    continues: isSourceUnder,
    library: PYTHON_LIBRARY,
    isInnermostLast: true,
  },
  // Stack frames of Go
  {
    start: /^(?:created by \S+.*|[\w./-]+(?:\.\S+)?\(.*\))$/,
    secondLine: /^\t\S+\.go:\d+/,
    continues: (_line, _first, index) => index === 1,
    library: /\n\t\S*(?:\/pkg\/mod\/|\/src\/(?:runtime|testing|reflect|net\/http|sync)\/)/,
  },
  // Stack frames of Rust
  {
    start: /^\s+\d+: +(?:0x[\da-f]+ - )?(?:\S*::|<|rust_begin_unwind)/,
    continues: (line, _first, index) => index === 1 && /^\s+at /.test(line),
    library: /\bat \/rustc\/|\/\.cargo\/registry\/|\/rustlib\/|^\s+\d+: +(?:0x\w+ - )?<?(?:std|core|alloc)::/,
  },
  // Stack frames of Ruby
  { start: /^\s+(?:from |# )?\S+\.rb:\d+:in /, library: /\/gems\/|\/lib\/ruby\// },
];

/**
 * Replaces each run of library frames with one line. The project's own frames stay, but a repeated frame is shown only
 * once.
 */
export function foldLibraryFrames(text: string): string {
  const kept: string[] = [];
  let trace: Frame[] = [];
  const endTrace = (): void => {
    for (const line of foldTrace(trace)) kept.push(line);
    trace = [];
  };
  const lines = text.split("\n");
  for (const [index, line] of lines.entries()) {
    const frame = trace.at(-1);
    if (frame?.format.continues?.(line, frame.lines[0] ?? "", frame.lines.length)) {
      frame.lines.push(line);
      continue;
    }
    const format = findFormat(line, lines[index + 1]);
    if (format) trace.push({ format, lines: [line] });
    else {
      if (frame) endTrace();
      kept.push(line);
    }
  }
  endTrace();
  return kept.join("\n");
}

function findFormat(line: string, next = ""): FrameFormat | undefined {
  if (line.length > MAX_LINE_LENGTH) return undefined;
  return FORMATS.find(({ start, secondLine }) => (secondLine?.test(next) ?? true) && start.test(line.trimEnd()));
}

function foldTrace(trace: Frame[]): string[] {
  const innermost = trace[0]?.format.isInnermostLast ? trace.at(-1) : trace[0];
  const lines: string[] = [];
  let run: string[] = [];
  const endRun = (): void => {
    const [first = ""] = run;
    if (run.length === 1) lines.push(first);
    if (run.length > 1) lines.push(`${first.slice(0, indentOf(first))}[${run.length} library frames]`);
    run = [];
  };
  for (const { frame, repeats } of countRepeats(trace)) {
    const text = frame.lines.join("\n");
    const explainsError = frame === innermost && (frame.format.isInnermostLast || PACKAGE.test(text));
    if (frame.format.library.test(text.trimEnd()) && !explainsError) {
      for (let i = 0; i <= repeats; i++) run.push(text);
    } else {
      endRun();
      lines.push(text);
      if (repeats > 0) lines.push(`${text.slice(0, indentOf(text))}[the same frame ${repeats} more times]`);
    }
  }
  endRun();
  return lines;
}

/** Counts consecutive repeats of each frame, which recursion produces. */
function countRepeats(trace: Frame[]): { frame: Frame; repeats: number }[] {
  const counted: { frame: Frame; repeats: number }[] = [];
  for (const frame of trace) {
    const last = counted.at(-1);
    if (last && last.frame.lines.join("\n") === frame.lines.join("\n")) last.repeats++;
    else counted.push({ frame, repeats: 0 });
  }
  return counted;
}
