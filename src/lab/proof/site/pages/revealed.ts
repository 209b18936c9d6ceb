import { tag, type Markup, type MarkupPart } from '../../../core/index.ts';
import { facts } from '../../bundle/index.ts';
import type { Revealed } from '../view.ts';
import { absent } from './frame.ts';

/** The sections that only `--reveal` adds. */
export function revealedSections({ file, texts, failures }: Revealed): [string, MarkupPart][] {
  const files = (start: string, open: boolean, none: string): MarkupPart => {
    const found = [...texts].filter(([path, text]) => path.startsWith(start) && text);
    const shown = found.map(([path, text]) =>
      collapsible(tag`<code>${path}</code>`, path.endsWith('.patch') ? diffLines(text) : text, open),
    );
    return shown.length > 0 ? shown : absent(none);
  };
  const { signature } = file;
  const about = Object.entries({
    Kind: file.kind,
    Inputs: signature.inputs,
    Precondition: signature.precondition,
    'Should happen': signature.assertion_that_fails,
    Happens: signature.actual_output,
    'Depends on': signature.env,
    'Expected because': file.expected_because,
  }).filter((row): row is [string, string] => row[1] !== undefined);
  const declared = file.detects.map(
    ({ check, fails_with, received }) =>
      tag`<li><b>${check}</b> must fail with <code>${fails_with}</code>${received === undefined ? '' : tag`, having received <code>${received}</code>`}</li>`,
  );
  const messages = failures.map(({ copy, check, message }) =>
    collapsible(tag`<b>${copy}</b> · ${check}`, message, false),
  );

  return [
    ['Bug', [facts(about), files('bug.patch', true, 'The case has no bug.patch.')]],
    ['Fix', files('fix.patch', true, 'The case has no fix.')],
    ['Checks', [tag`<ul>${declared}</ul>`, files('checks/', true, 'The case has no checks.')]],
    ['Probes', files('probes/', false, 'The case has no probes.')],
    ['Failures', messages.length > 0 ? messages : absent('No failed check is on record here.')],
  ];
}

const collapsible = (summary: Markup, text: MarkupPart, open: boolean) =>
  tag`<details${open ? ' open' : ''}><summary>${summary}</summary><pre>${text}</pre></details>\n`;

const DIFF_LINE_CLASSES: [RegExp, string][] = [
  [/^(diff |index |@@ |(---|\+\+\+) \S)/, 'soft'],
  [/^\+/, 'added'],
  [/^-/, 'removed'],
];

const diffLines = (patch: string): MarkupPart =>
  patch.split(/(?<=\n)/).map((line) => {
    const className = DIFF_LINE_CLASSES.find(([start]) => start.test(line))?.[1];
    return className ? tag`<span class="${className}">${line}</span>` : line;
  });
