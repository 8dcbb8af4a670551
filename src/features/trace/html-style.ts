export const STYLE = `
:root { color-scheme: light dark; --text: #1d2127; --soft: #5f6875; --page: #fff; --panel: #f4f6f8; --line: #dde2e8;
  --model: #3b76d6; --cached: #a9c6f3; --call: #1a7f45; --approval: #b57600; --retry: #8a63d2; --failed: #cc3338 }
@media (prefers-color-scheme: dark) { :root { --text: #e3e7ec; --soft: #97a1ae; --page: #14171b; --panel: #1e2329; --line: #313841;
  --model: #6ba2f5; --cached: #2f4f7d; --call: #56c486; --approval: #e5ad42; --retry: #b69af0; --failed: #f3757a } }
body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem; font: 14px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page) }
h1 { font-size: 1.35rem; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1.05rem; margin: 2rem 0 0 }
h3 { font-size: .8rem; margin: .7rem 2.4rem .2rem; color: var(--soft) }
p { margin: .3rem 0 .6rem }
pre { margin: 0 2.4rem .7rem; padding: .6rem .8rem; max-height: 28rem; overflow: auto; white-space: pre-wrap; overflow-wrap: anywhere;
  font-size: 12.5px; background: var(--panel); border-radius: 6px }
figure { display: flex; align-items: end; position: relative; height: 120px; margin: 2rem 0 0; border-bottom: 1px solid var(--line) }
figcaption { position: absolute; inset: auto 0 100%; font-size: 12px; color: var(--soft); border-bottom: 1px dashed var(--line) }
figure div { flex: 0 1 3.5rem; display: flex; align-items: end; position: relative }
figure i { flex: 1; min-width: 0; border-radius: 0 }
figure b, figure small { position: absolute; inset: auto -1rem 100%; text-align: center; font-size: 12px; font-weight: 400 }
figure small { inset: 100% 0 auto; color: var(--soft) }
.labelled { gap: .6%; margin-bottom: 2.8rem }
section { margin-bottom: 1rem; border: 1px solid var(--line); border-radius: 8px; overflow: hidden }
summary { display: grid; grid-template-columns: 1rem 1.4rem 8rem minmax(0, 3fr) 4rem minmax(0, 2fr) .6rem; gap: 0 .6rem;
  align-items: center; padding: .2rem .8rem; cursor: pointer }
summary::after { content: "›"; grid-area: 1 / -2; justify-self: center; color: var(--soft); font-weight: 400 }
[open] > summary::after { rotate: 90deg }
summary:hover, .row-turn summary { background: var(--panel) }
.row-turn summary, .row-end summary { padding-block: .45rem }
.row-turn summary { font-weight: 600 }
.row-end { border-top: 1px solid var(--line) }
:where(.row-turn, .row-end) .what { grid-column: 4 / -2 }
.row-call .name, .row-hook .name, .row-approval .name, .row-retry .name { padding-left: .8rem }
.nested > summary .name { margin-left: 1.2rem; padding-left: .5rem; border-left: 2px solid var(--line) }
.name, .what { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.row-end .what, [open] .what, [open] .name { white-space: normal; overflow-wrap: anywhere }
.step, .time { text-align: right; font-variant-numeric: tabular-nums }
i { display: block; height: .7rem; min-width: 2px; border-radius: 2px }
.key span { display: inline-block; margin-right: 1rem }
.key i { display: inline-block; width: .7rem; margin-right: .35rem }
.model { background: var(--model) }
.cached { background: var(--cached) }
.call { background: var(--call) }
.approval { background: var(--approval) }
.retry { background: var(--retry) }
.broken { background: var(--failed) }
.soft { color: var(--soft) }
.ok { color: var(--call) }
.failed { color: var(--failed) }
.denied, .cancelled, .stale, .unchecked { color: var(--approval) }
@media (max-width: 48rem) {
  summary { grid-template-columns: 1rem 1.4rem 8rem 4rem minmax(0, 1fr) .6rem }
  .what { grid-area: 2 / 3 / auto / -1 }
  .row-call .what, .row-approval .what, .row-retry .what { padding-left: .8rem }
  figure:has(div:nth-child(11)) div:nth-child(even) b { display: none }
  h3, pre { margin-inline: .8rem }
}
`;
