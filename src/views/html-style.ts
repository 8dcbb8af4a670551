export const STYLE = `
:root { color-scheme: light dark; --text: #1d2127; --soft: #5f6875; --page: #fff; --panel: #f4f6f8; --line: #dde2e8;
  --model: #3b76d6; --cached: #a9c6f3; --call: #1a7f45; --approval: #b57600; --retry: #cc3338 }
@media (prefers-color-scheme: dark) { :root { --text: #e3e7ec; --soft: #97a1ae; --page: #14171b; --panel: #1e2329; --line: #313841;
  --model: #6ba2f5; --cached: #2f4f7d; --call: #56c486; --approval: #e5ad42; --retry: #f3757a } }
body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem; font: 14px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page) }
h1 { font-size: 1.35rem; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1.05rem; margin: 2rem 0 0 }
h3 { font-size: .8rem; margin: .7rem 2.4rem .2rem; color: var(--soft) }
p { margin: .3rem 0 .6rem }
pre { margin: 0 2.4rem .7rem; padding: .6rem .8rem; max-height: 28rem; overflow: auto; white-space: pre-wrap; overflow-wrap: anywhere;
  font-size: 12.5px; background: var(--panel); border-radius: 6px }
figure { display: flex; gap: .6rem; height: 130px; margin: 0 }
svg { flex: 1; height: 100%; border-bottom: 1px solid var(--line) }
.axis { display: flex; flex-direction: column; justify-content: space-between; text-align: right; font-size: 12px }
section { margin-bottom: 1rem; border: 1px solid var(--line); border-radius: 8px; overflow: hidden }
summary { display: grid; grid-template-columns: 1rem 8.5rem minmax(0, 3fr) 4rem minmax(0, 2fr); gap: .6rem; align-items: center;
  padding: .2rem .8rem; cursor: pointer }
summary:hover, .row-turn summary { background: var(--panel) }
.row-turn summary { font-weight: 600; padding-block: .45rem }
.row-end { border-top: 1px solid var(--line) }
.row-end .what { white-space: normal }
.row-call .name, .row-approval .name, .row-retry .name { padding-left: .8rem }
.name, .what { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.time { text-align: right; font-variant-numeric: tabular-nums }
i { display: block; height: .7rem; min-width: 2px; border-radius: 2px }
.key span { margin-right: 1rem }
.key i { display: inline-block; width: .7rem; margin-right: .35rem }
.model { background: var(--model); fill: var(--model) }
.cached { background: var(--cached); fill: var(--cached) }
.call { background: var(--call) }
.approval { background: var(--approval) }
.retry { background: var(--retry) }
.soft { color: var(--soft) }
.ok { color: var(--call) }
.failed { color: var(--retry) }
.denied, .cancelled { color: var(--approval) }
`;
