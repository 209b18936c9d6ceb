import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ShapeFile } from '../../../contract/shape.ts';
import {
  InputError,
  isFolder,
  LIMITS,
  messageOf,
  packagePath,
  parseUsersYaml,
  readLimited,
  treeOf,
} from '../../core/index.ts';
import { applyTextEdits } from './edit.ts';
import { fixTemplate, VARIABLE } from './fix.ts';
import { findMatchesUnoptimised } from './match.ts';
import { findSites, type ShapeMatcher } from './sites.ts';
import { parse, type Grammar, type Matcher } from './syntax.ts';

/** An ast-grep rule that turns right code into a known kind of bug. */
export interface Shape extends ShapeMatcher {
  /** The mistake, in one sentence. */
  summary: string;
  /** Words that docs use for the behaviour that this shape breaks. */
  about: string[];
  examples: ShapeFile['metadata']['examples'];
  source?: ShapeFile['metadata']['source'];
  /** The file that it came from. */
  file: string;
}

const BUNDLED = packagePath('resources', 'shapes');

/** Where a workspace keeps its user's shapes. */
export const shapesFolder = (home: string): string => join(home, 'shapes');

let bundled: Promise<Shape[]> | undefined;

/**
 * Loads the bundled shapes, then those in `folders`, which need not exist. A later shape replaces an earlier one with
 * the same id.
 */
export async function loadShapes(folders: string[]): Promise<Shape[]> {
  bundled ??= shapesIn(BUNDLED);
  const shapes = [...(await bundled)];
  for (const folder of folders.filter((each) => each !== BUNDLED)) {
    const own = await shapesIn(folder);
    // The bundled shapes' examples are checked by Bugwalk's own tests instead.
    own.forEach(checkExamples);
    shapes.push(...own);
  }
  return [...new Map(shapes.map((shape) => [shape.id, shape])).values()];
}

async function shapesIn(folder: string): Promise<Shape[]> {
  const names = (await isFolder(folder)) ? await readdir(folder) : [];
  const shapes: Shape[] = [];
  for (const name of names.filter((each) => /^[^.].*\.ya?ml$/.test(each)).sort())
    shapes.push(await readShape(join(folder, name)));
  return shapes;
}

const readShape = async (file: string) =>
  shapeOf(parseUsersYaml(await readLimited(file, LIMITS.yamlBytes), file, ShapeFile), file);

export function shapeOf(
  { id, rule, constraints, utils, names, transform, fix, metadata }: ShapeFile,
  file: string,
): Shape {
  const matcher = { rule, ...(constraints && { constraints }), ...(utils && { utils }) } as Matcher;

  const known = new Set([...variablesIn(JSON.stringify(matcher)), ...Object.keys(transform ?? {})]);
  const sources = Object.values(transform ?? {}).map(({ replace }) => replace.source);
  const unknown = variablesIn([fixTemplate({ fix }), ...sources].join(' ')).find((name) => !known.has(name));
  if (unknown)
    throw new InputError(`${file}: the rule captures no $${unknown}. Correct the name, or capture it.`);

  const ruleError = (path: string) => {
    try {
      const source = parse(path, '');
      findMatchesUnoptimised(source, { matcher, names });
      if (typeof fix !== 'string') source.root.find({ rule: fix.expandStart });
      return undefined;
    } catch (error) {
      return messageOf(error).replace(/\s*\n\s*(?:\|->)?/g, ' ');
    }
  };
  const [inTsx, inTs] = [ruleError('a.tsx'), ruleError('a.ts')];
  if (inTsx)
    throw new InputError(
      `${file}: ast-grep refuses the rule: ${inTsx} Correct it; docs/shapes.md has the format.`,
    );
  const grammars: Grammar[] = inTs ? ['Tsx'] : ['Tsx', 'TypeScript'];
  return { id, ...metadata, matcher, names, grammars, fix, transform, file };
}

const variablesIn = (text: string) => [...text.matchAll(VARIABLE)].map(([, name]) => name ?? '');

/**
 * Throws unless the shape turns each example's `before` into its `after`. An example is the body of an async function.
 */
export function checkExamples(shape: Shape): void {
  if (!shape.examples.some(({ after }) => after))
    throw new InputError(`${shape.file}: no example has an \`after\`. Add one that shows the mistake.`);
  const [head, foot] = ['async function example() {\n', '\n}\n'];
  for (const [index, { before, after = [] }] of shape.examples.entries()) {
    const text = head + before + foot;
    const made = findSites(treeOf({ 'example.tsx': text }), () => true, [shape]).map((site) =>
      applyTextEdits(text, { ...site, text: site.wrong })
        .slice(head.length, -2)
        .trim(),
    );
    if (JSON.stringify(made) === JSON.stringify(after)) continue;
    const shown = (codes: string[]) => codes.map((code) => `\`${code}\``).join(' and ') || 'no match';
    throw new InputError(
      `${shape.file}: example ${index + 1} should give ${shown(after)}, and gives ${shown(made)}. Correct the rule or the example.`,
    );
  }
}
