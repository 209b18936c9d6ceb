import { sortedFiles, type Tree } from '../tree/tree.ts';
import { decodeText } from '../util/decode.ts';
import { fileChanges, withoutWhitespace, type FileChange } from './changes.ts';
import { quotedLines } from './leaks.ts';

const DOC = /\.(?:md|mdx|markdown|txt|rst|adoc)$|(?:^|\/)(?:README|CHANGELOG|NOTES)$/i;
/** Backups, patches and build output. These are never ordinary source, in any folder. */
const BY_PRODUCT =
  /\.(?:orig|bak|backup|old|rej|save|sw[op]|tmp|map|patch|diff|min|bundle)(?:\.\w+)?$|[~#]$|(?:^|\/)(?:dist|\.next|\.nuxt|\.cache|coverage)\//i;

/** Finds the files in the buggy tree from which an agent could read the clean code. */
export function findCleanCode(
  clean: Tree,
  buggy: Tree,
  isSource: (path: string) => boolean,
): { refusals: string[]; warnings: string[] } {
  const isOrdinary = (path: string) => isSource(path) && !BY_PRODUCT.test(path);
  const files = sortedFiles(buggy).map(([path, file]) => ({ path, text: decodeText(file.bytes) }));
  const changes = fileChanges(clean, buggy).filter(({ before, after }) => before !== after);
  const changed = new Set(changes.map(({ path }) => path));
  const source = files
    .filter(({ path }) => isOrdinary(path) || changed.has(path))
    .map(({ text }) => withoutWhitespace(text));
  // Code that the buggy source still contains reveals nothing, and its build output will contain that code too.
  const cleanCode = changes.map((change) => ({
    change,
    hunks: cleanHunks(change).filter((hunk) => !source.some((text) => text.includes(hunk))),
  }));

  const refusals: string[] = [];
  const warnings: string[] = [];
  for (const { path, text } of files) {
    const isDoc = DOC.test(path) && !BY_PRODUCT.test(path);
    const forms = isOrdinary(path) || isDoc ? [] : decodedForms(text).map(withoutWhitespace);
    for (const { change, hunks } of cleanCode.filter((each) => each.change.path !== path)) {
      const moved = !buggy.has(change.path) && !clean.has(path) && isOrdinary(path);
      const quoted = isDoc ? quotedLines(text, change)[0] : undefined;
      if (text === change.before && text.trim() !== '' && !moved) {
        refusals.push(`${path} is a copy of the clean ${change.path}. ${REMOVE}`);
      } else if (hunks.some((hunk) => forms.some((form) => form.includes(hunk)))) {
        refusals.push(`${path} holds the clean code of ${change.path}. ${REMOVE}`);
      } else if (quoted) {
        warnings.push(
          `${path} quotes a changed line of ${change.path}, \`${quoted}\`; reword it or move the bug.`,
        );
      }
    }
  }
  return { refusals, warnings };
}

const REMOVE = 'Delete it from the app or list it in .gitignore, then add the host again.';

/** The clean side of each change, twice: with one line of context if that is distinctive enough, and with three. */
function cleanHunks({ before, blocks }: FileChange): string[] {
  const lines = before.split('\n');
  return blocks.flatMap(({ oldAt, removed }) =>
    [
      { context: 1, minLength: 60 },
      { context: 3, minLength: 20 },
    ].flatMap(({ context, minLength }) => {
      const hunk = withoutWhitespace(
        lines.slice(Math.max(0, oldAt - context), oldAt + removed.length + context).join(''),
      );
      return hunk.length >= minLength ? [hunk] : [];
    }),
  );
}

/** The forms in which a text may hold code: as it is, as either side of a patch, unescaped, and with base64 decoded. */
function decodedForms(text: string): string[] {
  const inline = [...text.matchAll(/base64,([\w+/-]+)/g)].map((match) =>
    Buffer.from(match[1] ?? '', 'base64').toString(),
  );
  const side = (other: RegExp) => text.replace(other, '').replace(/^[+-]/gm, '');
  const sides = /^@@ /m.test(text) ? [side(/^[+\\].*/gm), side(/^[-\\].*/gm)] : [];
  return [...sides, ...[text, ...inline].flatMap((each) => [each, unescaped(each)])];
}

const unescaped = (text: string): string =>
  text.replace(/\\(?:u([\da-fA-F]{4})|([nrt])|(.))/g, (_, hex?: string, space?: string, other?: string) =>
    hex ? String.fromCharCode(parseInt(hex, 16)) : space ? ' ' : (other ?? ''),
  );
