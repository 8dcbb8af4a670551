import { Box, Text, useApp, useCursor, useInput, usePaste, useStdin, useWindowSize } from "ink";
import { memo, type ReactNode, useEffect, useSyncExternalStore } from "react";
import { press } from "./controls.ts";
import { drawFrame } from "./frame.ts";
import { type Key, keysIn, pasted, wheelKeysIn } from "./input/keys.ts";
import type { Ui } from "./ui.ts";

const Line = memo(({ text }: { text: string }) => <Text wrap="truncate-end">{text || " "}</Text>);

const Lines = ({ lines, width }: { lines: string[]; width: number }): ReactNode => (
  <Box flexDirection="column" flexShrink={0} width={width}>
    {lines.map((text, row) => (
      <Line key={row} text={text} />
    ))}
  </Box>
);

/** Mounts the visible lines of each frame, and hands the keyboard to the controls. */
export function App({ ui }: { ui: Ui }): ReactNode {
  useSyncExternalStore(ui.pacer.subscribe, () => ui.pacer.frame);
  useKeys(ui);
  const { columns, rows } = useWindowSize();
  const { status, body, dock, cursor } = drawFrame(ui, columns, rows);
  useCursor().setCursorPosition(cursor);
  return (
    <Box flexDirection="column">
      <Line text={status} />
      <Box>
        <Lines lines={body.lines} width={body.columns} />
        {body.aside && <Lines lines={body.aside} width={columns - body.columns} />}
      </Box>
      <Lines lines={dock} width={columns} />
    </Box>
  );
}

function useKeys(ui: Ui): void {
  const { stdin } = useStdin();
  const { suspendTerminal } = useApp();
  useInput((input, key) => take(ui, keysIn(input, key)));
  usePaste((text) => take(ui, [pasted(text)]));
  useEffect(() => {
    const onData = (raw: string): void => take(ui, wheelKeysIn(String(raw)));
    ui.terminal.suspend = suspendTerminal;
    stdin.on("data", onData);
    return () => void stdin.off("data", onData);
  }, [ui, stdin, suspendTerminal]);
}

function take(ui: Ui, keys: Key[]): void {
  for (const key of keys) press(ui, key);
  if (keys.length > 0) ui.pacer.now();
}
