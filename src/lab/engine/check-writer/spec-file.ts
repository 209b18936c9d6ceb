// Writes the frame of a Playwright file: its assertions, its tests, its imports and the helper files beside it.
import { readFileSync } from 'node:fs';
import { packagePath } from '../../core/index.ts';
import { plainMarkup } from '../../source/index.ts';
import { stringLiteral } from './syntax.ts';

/** A file below `resources/` that is copied beside the checks which call one of its functions. */
export interface HelperFile {
  folder: string;
  name: string;
  functions: string[];
  /** The helper files that this one imports. */
  imports?: HelperFile[];
}

/** For scripts that have a step with a `capture`. */
export const TOKEN_HELPERS: HelperFile = {
  folder: 'checks',
  name: 'tokens.ts',
  functions: ['tokenInCookie', 'tokenInMail', 'tokenInPage'],
};

/** Defined in the spec file itself, unless a helper file has a `json`. */
const JSON_HELPER = 'const json = async (pending: Promise<APIResponse>) => (await pending).json();\n\n';

const MARKUP_HELPER = `// Lines that a browser reads alike become equal, however they escape a character.\n${String(plainMarkup)}\n\n`;

/** `message` leads the failure's text, so a case's `fails_with` can tell this assertion from all others. */
export const assertionCode = (actual: string, message: string, matcher: string): string =>
  `expect(${actual}, ${stringLiteral(message)}).${matcher};`;

export const testCode = (title: string, lines: string[], fixtures = 'request'): string =>
  `test(${stringLiteral(title)}, async ({ ${fixtures} }) => {\n${lines.map((line) => `  ${line}\n`).join('')}});\n`;

export interface SpecFile {
  code: string;
  /** The helper files that the code needs beside it, by name. */
  helperFiles: Record<string, Buffer>;
}

/** `comment` goes at the top, and ends in a line break. Of `helpers`, only those that the tests call are imported. */
export function specFile(tests: string[], { comment = '', helpers = [] as HelperFile[] } = {}): SpecFile {
  const body = tests.join('\n');
  const isUsed = (name: string) => new RegExp(`(?<![.\\w])${name}[()]`).test(body);
  const used = helpers.filter(({ functions }) => functions.some(isUsed));
  const definesJson = isUsed('json') && !used.some(({ functions }) => functions.includes('json'));
  const imports = [
    ...(isUsed('setTimeout') ? ["import { setTimeout } from 'node:timers/promises';"] : []),
    `import { expect, test${definesJson ? ', type APIResponse' : ''} } from '@playwright/test';`,
    ...used.map(
      ({ name, functions }) => `import { ${functions.filter(isUsed).join(', ')} } from './${name}';`,
    ),
  ];
  const files = used
    .flatMap((helper) => [helper, ...(helper.imports ?? [])])
    .map(({ folder, name }) => [name, readFileSync(packagePath('resources', folder, name))] as const);
  return {
    code: `${comment}${imports.join('\n')}\n\n${definesJson ? JSON_HELPER : ''}${isUsed('plainMarkup') ? MARKUP_HELPER : ''}${body}`,
    helperFiles: Object.fromEntries(files),
  };
}
