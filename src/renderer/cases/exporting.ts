// Exports the chosen cases, in the format that the user picks.
import { FORMATS, type Format } from '../../contract/formats.ts';
import { HOW_TO_REPLACE, obstacleIn } from '../../contract/replacing.ts';
import { wordingText } from '../evidence/Report.tsx';
import { lab, failureText } from '../lab/connection.ts';
import { ask, withPath } from '../shell/ask.tsx';
import { showToast } from '../shell/toasts.tsx';
import { count } from '../ui/words.ts';
import { reveal } from './actions.ts';

export const NOT_EXPORTABLE =
  'Only a case that has qualified as it is now can be exported. A quick run does not count.';

const FORMAT_LABELS: Record<Format, string> = {
  bugwalk: 'Bugwalk: two bundles and a signed certificate',
  harbor: 'Harbor tasks, which Inspect loads too',
  swebench: 'SWE-bench rows, with their images’ definitions',
};

interface Written {
  what: string;
  dir: string;
  remarks: string[];
}

let lastFormat: Format = 'bugwalk';

async function askFormat(cases: number): Promise<Format | undefined> {
  const isConfirmed = await ask({
    title: `Export ${count(cases, 'case')}`,
    action: 'Choose a folder…',
    fields: {
      format: {
        label: 'Format',
        value: lastFormat,
        options: FORMATS.map((each) => [each, FORMAT_LABELS[each]]),
      },
    },
    submit: ({ format }) => (lastFormat = FORMATS.find((each) => each === format) ?? lastFormat),
  });
  return isConfirmed ? lastFormat : undefined;
}

export async function exportChosenCases(dirs: string[]): Promise<void> {
  const all = await lab.summariseCases(dirs);
  const ready = all.filter(({ exportable }) => exportable);
  const [first] = ready;
  if (!first) return showToast('warn', NOT_EXPORTABLE);
  const format = await askFormat(ready.length);
  if (!format) return;
  const isOne = dirs.length === 1;
  // When exporting several cases, one whose wording is on the web is refused with a message that says so.
  const wording = isOne ? (await lab.readCase(first.dir)).wording : null;
  const acceptMatch = wording?.outcome === 'match';
  if (
    acceptMatch &&
    !(await ask({ title: 'Export all the same?', action: 'Export', text: wordingText(wording) }))
  )
    return;

  const write = async (out: string, replace: boolean): Promise<Written> => {
    if (format !== 'bugwalk') {
      const set = await lab.exportSet({
        cases: ready.map(({ dir }) => dir),
        out,
        format,
        acceptMatch,
        replace,
      });
      return { what: count(set.tasks.length, 'task'), dir: set.dir, remarks: set.warnings };
    }
    if (!isOne) return exportEach(ready, out, replace);
    const { dir, files, warnings } = await lab.exportCase({ case: first.dir, out, acceptMatch, replace });
    return { what: `${files.length} files`, dir, remarks: warnings };
  };

  const [suffix, several] = format === 'bugwalk' ? ['export', 'exports'] : [format, `${format}-tasks`];
  const name = isOne ? `${first.name}-${suffix}` : several;
  await withPath({ title: `Choose where to put ${name}`, kind: 'new folder', name }, async (out, replace) => {
    const { what, dir, remarks } = await write(out, replace);
    const leftOut = all.flatMap((each) =>
      each.exportable ? [] : `${each.name} was left out: it has not qualified as it is now.`,
    );
    const notes = [...leftOut, ...remarks];
    showToast(
      notes.length ? 'warn' : 'good',
      [`Exported ${what} to ${dir}`, ...notes].join('\n'),
      reveal(dir),
    );
  });
}

/** Exports each case to a folder named after it. A refused case does not stop the others. */
async function exportEach(
  cases: { dir: string; name: string }[],
  out: string,
  replace: boolean,
): Promise<Written> {
  const obstacles: string[] = [];
  const remarks: string[] = [];
  let written = 0;
  for (const [index, { dir, name }] of cases.entries()) {
    const folder = cases.some((other) => other.name === name && other.dir !== dir)
      ? `${name}-${index + 1}`
      : name;
    try {
      const { warnings } = await lab.exportCase({ case: dir, out: `${out}/${folder}`, replace });
      written++;
      remarks.push(...warnings.map((warning) => `${name}: ${warning}`));
    } catch (error) {
      const obstacle = obstacleIn(failureText(error));
      if (obstacle) obstacles.push(obstacle);
      else remarks.push(`${name}: ${failureText(error)}`);
    }
  }
  // Throw once for all cases, so that the user is asked only once whether to replace them.
  if (obstacles.length) throw new Error([...obstacles, HOW_TO_REPLACE].join(' '));
  return { what: count(written, 'case'), dir: out, remarks };
}
