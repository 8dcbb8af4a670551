import { Component, type ReactNode } from "react";
import type { Language } from "../../../util/phrase.ts";
import { messageOf } from "../../../util/text.ts";
import { clean, wrap } from "../text/lines.ts";
import { texts } from "../texts.ts";
import { Viewport } from "./viewport.tsx";

interface Props {
  /** The frame number. After an error, drawing is tried again when this number changes. */
  frame: number;
  columns: number;
  language: Language;
  children: ReactNode;
}

interface State {
  frame?: number;
  problem?: string;
}

/** An error boundary: if a component fails to draw, it shows a message instead and the program continues. */
export class Boundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { problem: messageOf(error) };
  }

  static getDerivedStateFromProps({ frame }: Props, state: State): State | null {
    return frame === state.frame ? null : { frame, problem: undefined };
  }

  override render(): ReactNode {
    const { children, columns, language } = this.props;
    const { problem } = this.state;
    if (problem === undefined) return children;
    return (
      <Viewport lines={wrap(clean(texts.cannotDraw(problem)[language]), columns)} columns={columns} keep="first" />
    );
  }
}
