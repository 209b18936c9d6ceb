/** The style sheet of certificate.html. Colour only repeats what the words say, so it prints well in grey. */
export const PAGE_STYLE = `
:root { --ink: #1c2430; --soft: #586474; --rule: #dde2e8; --good: #146c43; --bad: #a3341f; }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body { margin: 0; padding: 32px 16px; background: #eef1f4; color: var(--ink);
  font: 14px/1.5 system-ui, -apple-system, 'Segoe UI', sans-serif; }
main { max-width: 880px; margin: auto; padding: 44px 52px; background: #fff; overflow-wrap: anywhere;
  border-top: 6px solid var(--good); box-shadow: 0 2px 14px #1c24301f; }
header { display: flex; gap: 24px; justify-content: space-between; align-items: start; }
h1 { margin: 6px 0; font: 600 28px/1.2 Charter, Georgia, serif; }
h2, .kicker { font-size: 12px; font-weight: 600; letter-spacing: .09em; text-transform: uppercase;
  color: var(--soft); }
h2 { margin: 30px 0 10px; padding-bottom: 6px; border-bottom: 1px solid var(--ink); break-after: avoid; }
p { margin: 8px 0; }
small, .soft, dt { color: var(--soft); font-weight: 400; }
small { display: block; font-size: 11px; }
code { font: 12px/1.7 ui-monospace, Menlo, Consolas, monospace; }
.seal { flex: none; padding: 10px 18px; border: 4px double var(--good); border-radius: 8px; color: var(--good);
  font-size: 17px; font-weight: 700; letter-spacing: .08em; text-align: center; text-transform: uppercase; }
.seal small { color: inherit; }
.figures { display: flex; flex-wrap: wrap; gap: 10px; margin-top: 22px; }
.figures div { flex: 1 1 120px; padding: 10px 14px; border-radius: 6px; background: #f4f6f8; color: var(--soft); }
.figures b { display: block; font-size: 22px; color: var(--ink); }
table { width: 100%; margin-bottom: 14px; border-collapse: collapse; font-size: 13px; overflow-wrap: normal; }
th, td { padding: 5px 8px; border-bottom: 1px solid var(--rule); text-align: left; }
th { font-weight: 600; }
th:first-child { padding-left: 0; }
tr, dl, li { break-inside: avoid; }
.scroll { overflow-x: auto; }
.passed, .failed, .other { display: inline-block; padding: 0 7px; border-radius: 9px; white-space: nowrap; }
.passed { color: var(--good); background: #e4f3ea; }
.failed { color: var(--bad); background: #fbe9e4; font-weight: 600; }
.other { background: #f6efd5; }
dl { display: grid; grid-template-columns: minmax(110px, 170px) 1fr; gap: 4px 16px; margin: 0; }
dd { margin: 0; }
ul { margin: 8px 0; padding-left: 20px; }
@media (max-width: 640px) { main { padding: 24px 18px; } header { flex-direction: column; } }
@page { margin: 16mm; }
@media print {
  body { padding: 0; background: none; font-size: 12px; }
  main { max-width: none; padding: 18px 0 0; box-shadow: none; }
  table { font-size: 11px; }
  .scroll { overflow: visible; }
}
`;
