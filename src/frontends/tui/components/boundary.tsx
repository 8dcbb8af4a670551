import { Component, type ReactNode } from "react";
import { messageOf } from "../../../core/text.ts";
import type { Language } from "../../../i18n/phrase.ts";
import { screen } from "../../../i18n/screen.ts";
import { clean, wrap } from "../text/lines.ts";
import { Viewport } from "./viewport.tsx";

interface Props {
  /** Each new frame tries again. */
  frame: number;
  columns: number;
  language: Language;
  children: ReactNode;
}

interface State {
  frame?: number;
  problem?: string;
}

/** A part that fails to draw says so, and the program goes on. */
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
      <Viewport lines={wrap(clean(screen.cannotDraw(problem)[language]), columns)} columns={columns} keep="first" />
    );
  }
}
