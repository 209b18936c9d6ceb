import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const SOURCE = join(import.meta.dirname, '../../src');
const DECLARATION =
  /^export (?:declare |default |abstract |async )*(?:function\*?|const|let|class|interface|type|enum) ([\w$]+)/gm;

test('no exported name is declared in two files', () => {
  const filesByName = new Map<string, Set<string>>();
  for (const file of readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })) {
    if (!/\.[cm]?tsx?$/.test(file)) continue;
    for (const [, name = ''] of readFileSync(join(SOURCE, file), 'utf8').matchAll(DECLARATION))
      filesByName.set(name, (filesByName.get(name) ?? new Set<string>()).add(file));
  }
  expect(filesByName.size).toBeGreaterThan(1000);
  expect([...filesByName].filter(([, files]) => files.size > 1)).toEqual([]);
});
