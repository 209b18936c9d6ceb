import type { Files } from '../../test/support/fixtures.ts';

/** About 2 KiB of code that no other file has. */
const generatedModule = (n: number) =>
  Array.from(
    { length: 20 },
    (_, line) =>
      `export const total${n}x${line} = (items) => items.reduce((sum, item) => sum + item.price * ${line}, ${n});\n`,
  ).join('');

/** Source files to add to a host, in 50 folders. */
export const generatedSource = (files: number): Files =>
  Object.fromEntries(
    Array.from({ length: files }, (_, n) => [`src/part-${n % 50}/module-${n}.js`, generatedModule(n)]),
  );
