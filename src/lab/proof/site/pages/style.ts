/** The site's style sheet, in the app's colours. Colour only repeats what the words say. */
export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --panel: #f6f7f9; --line: #dfe2e8; --edge: #c8cdd6;
  --text: #1c2129; --muted: #5a6371; --accent: #2563d4; --accent-tint: #eef3fc; --good: #1a6f3a;
  --good-tint: #ebf6ee; --caught: #6437b8; --caught-tint: #eee8fb; --bad: #b8202b; --bad-tint: #fde7e7;
  --warn: #855700; --warn-tint: #fdf3d9; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #16191e; --panel: #1d2127; --line: #2d333c; --edge: #424a56; --text: #e3e7ed;
    --muted: #9ba5b3; --accent: #6ea3ff; --accent-tint: #1d2a40; --good: #72cf90; --good-tint: #1a2921;
    --caught: #c3a9fb; --caught-tint: #2b2444; --bad: #ff9791; --bad-tint: #452023; --warn: #e6bb5c;
    --warn-tint: #342b17; }
}
.plain { --ink: var(--muted); --tint: var(--panel); }
.empty { --ink: var(--muted); --tint: transparent; }
.info { --ink: var(--accent); --tint: var(--accent-tint); }
.good { --ink: var(--good); --tint: var(--good-tint); }
.caught { --ink: var(--caught); --tint: var(--caught-tint); }
.bad { --ink: var(--bad); --tint: var(--bad-tint); }
.warn { --ink: var(--warn); --tint: var(--warn-tint); }

* { box-sizing: border-box; print-color-adjust: exact; }
[hidden] { display: none !important; }
html { scroll-padding-top: 56px; }
body { margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 13px/1.5 -apple-system, BlinkMacSystemFont, 'Segoe UI', Inter, system-ui, sans-serif; }
header { position: sticky; z-index: 3; top: 0; border-bottom: 1px solid var(--line); background: var(--panel); }
nav, main, footer { max-width: 1160px; margin: auto; padding: 0 24px; }
nav { display: flex; flex-wrap: wrap; align-items: center; gap: 0 18px; min-height: 41px; }
nav a { padding: 4px 0; color: var(--muted); }
nav b { margin-right: 8px; color: var(--text); }
.mode { margin-left: auto; }
footer { padding-block: 32px 24px; color: var(--muted); font-size: 12px; }
h1 { margin: 24px 0 2px; font-size: 21px; line-height: 1.3; }
h2 { margin: 28px 0 10px; padding-bottom: 5px; border-bottom: 1px solid var(--line); font-size: 15px; }
h3 { margin: 14px 0 4px; font-size: 13px; }
h1, h2, h3, b, th { font-weight: 600; }
p, ul { margin: 0 0 10px; }
p { max-width: 880px; }
ul { padding-left: 18px; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
code, pre, .report { font: 12px/1.5 ui-monospace, 'SF Mono', 'Cascadia Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace; }
small { font-size: 11px; }
small, .soft, .absent, dt { color: var(--muted); font-weight: 400; }
dl { display: grid; grid-template-columns: 150px minmax(0, 1fr); gap: 3px 12px; margin: 0 0 10px; }
dd { margin: 0; }
.badge { padding: 2px 9px; border-radius: 11px; background: var(--tint); color: var(--ink); font-size: 12px;
  font-weight: 600; white-space: nowrap; }
.badge.plain { box-shadow: inset 0 0 0 1px var(--line); }
.scroll { overflow-x: auto; }
th { text-align: left; }

.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(250px, 1fr)); gap: 8px;
  margin: 16px 0 20px; padding: 0; list-style: none; color: var(--muted); font-size: 12px; }
.figures li { padding: 8px 12px 10px; border: 1px solid var(--line); border-radius: 6px; }
.figures div { display: flex; align-items: center; gap: 8px; margin-bottom: 2px; }
.figures b { color: var(--text); font-size: 20px; }
.filters { display: flex; align-items: center; gap: 8px; margin-bottom: 8px; }
input, select { min-width: 0; height: 30px; padding: 0 8px; border: 1px solid var(--edge); border-radius: 6px;
  background: var(--page); color: inherit; font: inherit; }
input { width: 300px; }
::placeholder { color: var(--muted); }
.cases { width: 100%; margin-bottom: 10px; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.cases :is(th, td) { padding: 6px 12px; border-bottom: 1px solid var(--line); white-space: nowrap; }
.cases thead th { color: var(--muted); font-size: 12px; }
.cases tr > :first-child { width: 100%; min-width: 220px; padding-left: 3px; white-space: normal; }
.cases tbody th { font-weight: 500; }
.cases tbody tr:hover { background: var(--panel); }
.number { text-align: right; }

.verdict { margin-top: 14px; }
.verdict .badge { margin-right: 6px; padding: 4px 12px; border-radius: 14px; font-size: 13px; }
.verdict ul { padding: 6px 12px; border-left: 3px solid var(--edge); list-style: none; }
.verdict li { white-space: pre-wrap; }
.report { padding: 12px 16px; border-radius: 6px; background: var(--panel); white-space: pre-wrap; }
.columns { display: grid; grid-template-columns: 3fr 2fr; gap: 0 40px; }

.matrix { width: 100%; border-spacing: 2px; overflow-wrap: normal; font-size: 12px; }
.matrix :is(th, td) { padding: 3px 8px; }
.matrix thead th { vertical-align: bottom; line-height: 1.3; }
.matrix thead small { display: block; }
.matrix tr > :first-child { position: sticky; left: 0; width: 170px; padding-left: 0; background: var(--page); }
.matrix th div { display: flex; justify-content: space-between; align-items: baseline; gap: 16px; white-space: nowrap; }
.matrix td { border-radius: 4px; background: var(--tint); }
.matrix.many td small { display: block; line-height: 1.2; }
.matrix.many :is(td, thead th + th) { padding-inline: 6px; }
.matrix.many thead th { font-size: 11px; font-weight: 500; }
.matrix.many th div { display: block; }
.matrix.many th div small { display: block; line-height: 1.2; }
.matrix.many tr > :first-child { width: 100px; }
.matrix td > * { white-space: nowrap; }
.matrix td b { margin-right: 3px; color: var(--ink); font-weight: 500; }
.matrix .empty b { font-weight: 400; }
.matrix .bad { box-shadow: inset 0 0 0 1px var(--ink); }
.matrix tbody + tbody::before { content: ''; display: block; height: 4px; }

.track, .ruler { display: grid; grid-template-columns: 110px minmax(0, 1fr); height: 22px; font-size: 12px; line-height: 22px; }
.track > span { overflow: hidden; padding-right: 8px; text-overflow: ellipsis; white-space: nowrap; }
.track > div, .ruler > div { position: relative;
  background: repeating-linear-gradient(to right, var(--line) 0 1px, transparent 1px var(--step)); }
.track:hover, .track:focus-within { background: var(--panel); }
.ruler > div { border-bottom: 1px solid var(--edge); }
.ruler div span { position: absolute; padding-left: 5px; color: var(--muted); font-size: 11px; white-space: nowrap; }
.bar { position: absolute; top: 4px; min-width: 3px; height: 14px; border-right: 1px solid var(--page); border-radius: 2px; }
.bar:is(:hover, :focus) { z-index: 1; outline: 2px solid var(--text); outline-offset: 0; }
.bar:hover { z-index: 2; }
.bar:is(:hover, :focus)::after { content: attr(aria-label); position: absolute; bottom: 20px; left: 0;
  width: max-content; max-width: 40vw; padding: 4px 9px; border-radius: 5px; background: var(--text);
  color: var(--page); line-height: 1.4; pointer-events: none; }
.bar.late:is(:hover, :focus)::after { right: 0; left: auto; }
.install { background: #3f9fae; }
.build { background: #d19a35; }
.prepare { background: #b9a58c; }
.start { background: #98a2b0; }
.suite { background: #5b8fe8; }
.round { background: #4aa56c; }
.failing { background: #9672dc; }
.cut { background: repeating-linear-gradient(135deg, var(--bad) 0 2px, var(--bad-tint) 2px 5px); }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 8px 0 0 110px; padding: 0; list-style: none;
  color: var(--muted); font-size: 12px; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; vertical-align: -1px; }

details { margin-bottom: 6px; border: 1px solid var(--line); border-radius: 6px; }
summary { padding: 5px 12px; border-radius: 5px; background: var(--panel); cursor: pointer; }
pre { margin: 0; padding: 8px 12px; white-space: pre-wrap; tab-size: 4; }
.added, .removed { display: block; margin: 0 -12px; padding: 0 12px; }
.added { background: var(--good-tint); color: var(--good); }
.removed { background: var(--bad-tint); color: var(--bad); }

@media (max-width: 760px) {
  header { position: static; }
  .columns { display: block; }
  .ruler div span:nth-child(even) { display: none; }
}
@media print { header { display: none; } .scroll { overflow: visible; } }
`;
