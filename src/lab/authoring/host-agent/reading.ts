// The agent's tools for reading the app's pinned tree and the lab's manual. None of them runs anything.
import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { tool, type Tool } from '../../agents/index.ts';
import { clipped, compareText, packagePath, type Tree } from '../../core/index.ts';

const MAX_LINE_CHARS = 400;
const PAGES = ['hosts', 'toolchains', 'sandboxes'] as const;

/** Joins as many lines as fit, followed by a hint on how to get the rest. */
function linesThatFit(lines: string[], maxChars: number, more: (shown: number) => string): string {
  let used = 0;
  const count = lines.findIndex(({ length }) => (used += length + 1) > maxChars);
  return count < 0 ? lines.join('\n') : [...lines.slice(0, count), `[${more(count)}]`].join('\n');
}

const inFolder = (tree: Tree, folder = '') => {
  const prefix = `${folder}/`.replace(/^\.?\/+/, '').replace(/\/+$/, '/');
  return [...tree.keys()].filter((path) => path.startsWith(prefix));
};

/** Lists the shallowest files first, because those usually say how an app is run. */
export function listFiles(tree: Tree, maxChars: number, folder?: string): string {
  const depth = (path: string) => path.split('/').length;
  const paths = inFolder(tree, folder).sort((a, b) => depth(a) - depth(b) || compareText(a, b));
  return (
    linesThatFit(paths, maxChars, (shown) => `${paths.length - shown} more: list a folder`) ||
    'No file is there.'
  );
}

/** `maxChars` limits the length of each tool result. */
export function readingTools(tree: Tree, maxChars: number): Tool[] {
  const fileLines = (path: string) => {
    const bytes = tree.get(path)?.bytes;
    return bytes && isUtf8(bytes) ? bytes.toString().split(/\r?\n/) : undefined;
  };
  const from = (lines: string[], line = 1) =>
    linesThatFit(lines.slice(line - 1), maxChars, (shown) => `Go on with line ${line + shown}`) ||
    'No line is there.';
  const folder = z.string().optional().describe('From the top of the app. By default, all of it');
  const line = z.int().min(1).optional().describe('The first line to show');

  return [
    tool('list_files', "Lists the app's files in a folder and below it.", { folder }, (input) => ({
      text: listFiles(tree, maxChars, input.folder),
    })),
    tool('read_file', "Shows one of the app's files.", { path: z.string(), line }, (input) => {
      const lines = fileLines(input.path.replace(/^\.?\//, ''))?.map((each) => clipped(each, MAX_LINE_CHARS));
      return { text: lines ? from(lines, input.line) : 'The app has no text file at that path.' };
    }),
    tool(
      'search',
      'Finds the lines that hold a text, in any case.',
      { text: z.string().min(1), folder },
      (input) => {
        const wanted = input.text.toLowerCase();
        const found = inFolder(tree, input.folder).flatMap((path) =>
          (fileLines(path) ?? []).flatMap((each, index) =>
            each.toLowerCase().includes(wanted) ? `${path}:${index + 1}: ${clipped(each.trim(), 200)}` : [],
          ),
        );
        const more = (shown: number) => `${found.length - shown} more: search a folder, or a longer text`;
        return { text: linesThatFit(found, maxChars, more) || 'No line holds that text.' };
      },
    ),
    tool(
      'read_manual',
      'Shows a page of the manual. `hosts` has every key of the host file and every variable.',
      { page: z.enum(PAGES), line },
      async (input) => {
        const page = await readFile(packagePath('docs', `${input.page}.md`), 'utf8');
        return { text: from(page.replace(/([ -])\1{2,}/g, '$1').split('\n'), input.line) };
      },
    ),
  ];
}
