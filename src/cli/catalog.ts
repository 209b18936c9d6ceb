import { difficultyText } from '../contract/evaluation-words.ts';
import type { CaseSummary } from '../contract/views.ts';
import { InputError, qualifyAndExport, readCatalog } from '../lab/api/index.ts';
import { inLab, REPLACE_OPTION, sandboxCommand, type Context, type Result } from './command.ts';
import { exportedText } from './export.ts';
import { VERDICT_EXIT, verdictText } from './output.ts';

interface Options {
  host?: string;
  kind?: string;
  out?: string;
  replace?: boolean;
}

const kindLabel = ({ kind }: CaseSummary) => kind ?? 'other';

export const catalogCommand = sandboxCommand(
  'catalog',
  'list cases by host and kind of bug, or admit one again and deliver it',
)
  .argument('[case]', 'the case to deliver: a folder or a name')
  .option('--host <name>', 'only cases on this host')
  .option('--kind <kind>', 'only this kind of bug')
  .option('--out <dir>', "deliver the case's export here (default: a folder named after it)")
  .option(...REPLACE_OPTION)
  .action(
    inLab(async (context, name: string | undefined, { host, kind, out, replace }: Options) => {
      if (name && !host && !kind) return deliverCase(context, name, { out, replace });

      const all = await readCatalog(context.lab);
      const cases = all.filter(
        (each) =>
          (!name || each.name === name) &&
          (!host || each.host === host) &&
          (!kind || kindLabel(each) === kind),
      );
      if (!name && !out) return { json: { cases }, text: catalogText(cases) };

      const [only, another] = cases;
      if (only && !another) return deliverCase(context, only.dir, { out, replace });
      throw new InputError(
        `${only ? 'Several cases match' : 'No case matches'}. Name one of these:\n${catalogText(only ? cases : all)}`,
      );
    }),
  );

async function deliverCase(
  { lab, run }: Context,
  reference: string,
  { out, replace }: Options,
): Promise<Result> {
  const { qualification: result, exported } = await qualifyAndExport(lab, reference, {
    ...run,
    out,
    replace,
  });
  if (!exported) {
    return {
      json: { ...result, files: [] },
      text: `${verdictText(result)}\nNothing was delivered.`,
      exitCode: VERDICT_EXIT[result.verdict],
    };
  }
  const warnings = [...new Set([...result.warnings, ...exported.warnings])];
  return {
    json: { ...exported, ...result, warnings },
    text: `${verdictText(result)}\n${exportedText(exported)}`,
  };
}

function catalogText(cases: CaseSummary[]): string {
  if (!cases.length) return 'No case matches.';
  const width = (pick: (each: CaseSummary) => string) => Math.max(...cases.map((each) => pick(each).length));
  const [kindWidth, nameWidth] = [width(kindLabel), width(({ name }) => name)];
  const lines = cases.flatMap((each, index) => {
    const notes = [
      each.origin !== 'catalog' && each.origin,
      each.problem && (each.needsHost ? 'needs its host' : 'cannot be read'),
      each.exportable && 'qualified',
      (each.exportable || each.difficulty.length) && difficultyText(each.difficulty),
    ].filter(Boolean);
    const line = `  ${kindLabel(each).padEnd(kindWidth)}  ${each.name.padEnd(nameWidth)}  ${each.title}`;
    return [
      ...(each.host === cases[index - 1]?.host ? [] : [each.host || 'unknown host']),
      notes.length ? `${line} (${notes.join(', ')})` : line,
    ];
  });
  const remedies = cases.flatMap(({ needsHost, problem }) => (needsHost ? [problem] : []));
  return [
    ...lines,
    '',
    ...remedies,
    'Admit one on fresh copies and export it:  bugwalk catalog <case> --out <dir>',
  ].join('\n');
}
