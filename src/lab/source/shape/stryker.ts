import { z } from 'zod';
import { compareText, decodeText, InputError, someOf, type Tree } from '../../core/index.ts';
import { isVendored } from '../host/scope.ts';
import { lineStartsOf, newLineAt, replaceExpression } from './edit.ts';
import { sitesOf, type ShapeChange, type Site } from './sites.ts';
import { EXPRESSIONS, is, nodesAt, sourceIn, type ParsedFile } from './syntax.ts';

/** Both count from 1. */
const Position = z.object({ line: z.int().min(1), column: z.int().min(1) });
const Mutant = z.object({
  mutatorName: z.string(),
  status: z.string(),
  replacement: z.string().optional(),
  location: z.object({ start: Position, end: Position }),
});
const Report = z.object({
  files: z.record(z.string(), z.object({ source: z.string(), mutants: z.array(Mutant) })),
});

const plain = (text: string) => decodeText(Buffer.from(text));

/**
 * Returns the mutants that a suite missed as sites, from a mutation-testing-report JSON file. `name` identifies the
 * report in errors.
 */
export function strykerSites(
  tree: Tree,
  isSource: (path: string) => boolean,
  reportBytes: Buffer,
  name: string,
): Site[] {
  const files = Object.entries(readReport(reportBytes, name).files).map(([given, file]) => {
    // Stryker may have run in a subfolder, or have written absolute paths.
    const path = given.replaceAll('\\', '/');
    const candidates = [...tree.keys()].filter(
      (each) => `/${each}`.endsWith(`/${path}`) || path.endsWith(`/${each}`),
    );
    const fitting = candidates.find((each) => plain(String(tree.get(each)?.bytes)) === plain(file.source));
    return { ...file, given, path: fitting, isStale: !fitting && candidates.some(isSource) };
  });
  const stale = files.filter(({ isStale }) => isStale).map(({ given }) => given);
  if (stale.length)
    throw new InputError(
      `${name} was made from other text of ${someOf(stale)}. Run Stryker on the app as it is now.`,
    );
  if (files.length && !files.some(({ path }) => path && isSource(path)))
    throw new InputError(`${name} names no source file of this host. Give the report of this app.`);

  return files
    .sort((a, b) => compareText(a.path ?? '', b.path ?? ''))
    .flatMap(({ path, mutants }) => {
      const source = path && isSource(path) && !isVendored(path) ? sourceIn(tree, path) : undefined;
      if (!source) return [];
      const missed = mutants.filter(({ status }) => status === 'Survived' || status === 'NoCoverage');
      return sitesOf(
        source,
        missed.flatMap((mutant) => mutantToChange(source, mutant) ?? []),
      );
    });
}

function readReport(bytes: Buffer, name: string): z.infer<typeof Report> {
  try {
    return Report.parse(JSON.parse(decodeText(bytes)));
  } catch {
    throw new InputError(
      `${name} is not a mutation testing report. Run Stryker with \`--reporters json\`, and give its reports/mutation/mutation.json.`,
    );
  }
}

function mutantToChange(
  source: ParsedFile,
  { mutatorName, replacement, location }: z.infer<typeof Mutant>,
): ShapeChange | undefined {
  const lines = lineStartsOf(source);
  const offsetOf = ({ line, column }: z.infer<typeof Position>) => (lines[line - 1] ?? NaN) + column - 1;
  const [start, end] = [offsetOf(location.start), offsetOf(location.end)];
  if (replacement === undefined || !(start < end && end <= source.text.length)) return undefined;
  const text = replacement.replace(/\r?\n/g, newLineAt(source, start));
  const expression = nodesAt(source.root, start, end).find((node) => is(node, ...EXPRESSIONS));
  return {
    shape: { id: `stryker-${mutatorName}`, family: 'mutant' },
    edit: expression ? replaceExpression(source, expression, text) : { start, end, text },
  };
}
