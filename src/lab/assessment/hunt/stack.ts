// Finds where an error comes from, in terms that stay the same when other lines move.
import { stripVTControlCharacters } from 'node:util';
import { clipped, decodeText, type Tree } from '../../core/index.ts';

const NODE_FRAME = /^\s+at .*?\/app\/([^\s():]+):(\d+):\d+\)?$/gm;
const PYTHON_FRAME = /^\s+File ".*?\/app\/([^"]+)", line (\d+)/gm;
const MAX_CHARACTERS = 100_000;
const ERROR = /\b\w*(?:Error|Exception)\b(?: \[\w+\])?: .*/;

/** Removes the copy's own folder from paths. It means nothing elsewhere, and may hold the user's name. */
export const withoutRoot = (text: string): string =>
  stripVTControlCharacters(text).replace(
    /(?:\/[^()"'\n]{0,300}?\/copies\/\w+|\/workspace)(?=\/(app|data|home)\/)/g,
    '',
  );

export interface Thrown {
  /** The innermost line of the app's own code: its file and its text. */
  place?: string;
  /** The error's first line. */
  message?: string;
}

/** `text` is a log or a reply. A logger may have written it as JSON. */
export function thrownIn(text: string, tree: Tree): Thrown {
  const plain = withoutRoot(text.slice(-MAX_CHARACTERS))
    .replace(/\\n|<br>/g, '\n')
    .replaceAll('&nbsp;', ' ');
  const frames = [...plain.matchAll(NODE_FRAME), ...[...plain.matchAll(PYTHON_FRAME)].reverse()];
  const [, file, line] = frames.find(([, path]) => !/(^|\/)(node_modules|\.venv)\//.test(path ?? '')) ?? [];
  const source = file && tree.get(file);
  const code = source ? decodeText(source.bytes).split('\n')[Number(line) - 1]?.trim() : undefined;
  const message = ERROR.exec(plain.replace(/^\s*throw .*/gm, ''))?.[0];
  // One line of built code may hold the whole app.
  const place = file && `${file}: ${code && code.length < 300 ? code : withoutValues(message ?? '')}`;
  return { place, message: message && clipped(message.trim(), 160) };
}

/** Removes from a message the values that differ from one failure to the next. */
export const withoutValues = (message: string): string =>
  message
    .replace(/(["'`])(?:(?!\1).)*\1/g, '…')
    .replace(/\d+/g, '0')
    .slice(0, 120);
