// The agent's tools for reading the app's pinned tree and the lab's manual. None of them runs anything.
import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { tool, type Tool } from '../../agents/index.ts';
import { clipped, compareText, packagePath, type Tree } from '../../core/index.ts';

const LONGEST_LINE = 400;
const PAGES = ['hosts', 'toolchains', 'sandboxes'] as const;

/** As many lines as fit, and how to get the rest. */
function firstOf(lines: string[], room: number, more: (shown: number) => string): string {
  let used = 0;
  const count = lines.findIndex(({ length }) => (used += length + 1) > room);
  return count < 0 ? lines.join('\n') : [...lines.slice(0, count), `[${more(count)}]`].join('\n');
}

const inFolder = (tree: Tree, folder = '') => {
  const prefix = `${folder}/`.replace(/^\.?\/+/, '').replace(/\/+$/, '/');
  return [...tree.keys()].filter((path) => path.startsWith(prefix));
};

/** The files nearest to the top come first, since those say how an app is run. */
export function listing(tree: Tree, room: number, folder?: string): string {
  const depth = (path: string) => path.split('/').length;
  const paths = inFolder(tree, folder).sort((a, b) => depth(a) - depth(b) || compareText(a, b));
  return (
    firstOf(paths, room, (shown) => `${paths.length - shown} more: list a folder`) || 'No file is there.'
  );
}

/** `room` is the most characters of one answer. */
export function readingTools(tree: Tree, room: number): Tool[] {
  const linesOf = (path: string) => {
    const bytes = tree.get(path)?.bytes;
    return bytes && isUtf8(bytes) ? bytes.toString().split(/\r?\n/) : undefined;
  };
  const from = (lines: string[], line = 1) =>
    firstOf(lines.slice(line - 1), room, (shown) => `Go on with line ${line + shown}`) || 'No line is there.';
  const folder = z.string().optional().describe('From the top of the app. By default, all of it');
  const line = z.int().min(1).optional().describe('The first line to show');

  return [
    tool('list_files', "Lists the app's files in a folder and below it.", { folder }, (input) => ({
      text: listing(tree, room, input.folder),
    })),
    tool('read_file', "Shows one of the app's files.", { path: z.string(), line }, (input) => {
      const lines = linesOf(input.path.replace(/^\.?\//, ''))?.map((each) => clipped(each, LONGEST_LINE));
      return { text: lines ? from(lines, input.line) : 'The app has no text file at that path.' };
    }),
    tool(
      'search',
      'Finds the lines that hold a text, in any case.',
      { text: z.string().min(1), folder },
      (input) => {
        const wanted = input.text.toLowerCase();
        const found = inFolder(tree, input.folder).flatMap((path) =>
          (linesOf(path) ?? []).flatMap((each, index) =>
            each.toLowerCase().includes(wanted) ? `${path}:${index + 1}: ${clipped(each.trim(), 200)}` : [],
          ),
        );
        const more = (shown: number) => `${found.length - shown} more: search a folder, or a longer text`;
        return { text: firstOf(found, room, more) || 'No line holds that text.' };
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
