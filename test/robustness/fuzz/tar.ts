// Tar headers as no library would write them, each with a right checksum.
import fc from 'fast-check';
import { NUMBERS, PATHS } from './mutate.ts';

const BLOCK = 512;
const FIELDS = {
  name: [0, 100],
  mode: [100, 8],
  size: [124, 12],
  type: [156, 1],
  magic: [257, 8],
  prefix: [345, 155],
};
export const TAR_END = Buffer.alloc(2 * BLOCK);

export function entry(given: Partial<Record<keyof typeof FIELDS, string>>, body = Buffer.alloc(0)): Buffer {
  const fields = { mode: '644', size: body.length.toString(8), type: '0', magic: 'ustar\x0000', ...given };
  const header = Buffer.alloc(BLOCK).fill(' ', 148, 156);
  for (const [name, text] of Object.entries(fields)) header.write(text, ...FIELDS[name], 'latin1');
  header.write(
    `${header
      .reduce((sum, byte) => sum + byte, 0)
      .toString(8)
      .padStart(6, '0')}\0`,
    148,
  );
  return Buffer.concat([header, body], BLOCK + Math.ceil(body.length / BLOCK) * BLOCK);
}

/** An extended header: `x` for the next entry, `g` for all. */
export function pax(type: string, fields: Record<string, string>): Buffer {
  const records = Object.entries(fields).map(([key, value]) => {
    const rest = Buffer.byteLength(` ${key}=${value}\n`);
    return `${rest + String(rest + String(rest).length).length} ${key}=${value}\n`;
  });
  return entry({ name: 'pax', type }, Buffer.from(records.join('')));
}

const sizes = fc.constantFrom(
  ...NUMBERS,
  ...[
    '',
    '1000',
    '512',
    '+1000',
    '-1000',
    ' 1000',
    '\x001000',
    '1000x',
    '0x200',
    '0 1000',
    '10008',
    '512.0',
    '5e2',
  ],
  ...[`\x80${'\0'.repeat(9)}\x02\0`, '\xff'.repeat(12), `\x80${'\xff'.repeat(11)}`, '\x81'],
);
const names = fc.constantFrom(...PATHS);
const types = fc.constantFrom(...'\x000123457xgLKSDVMN');

/** A few entries, some with one odd field. Each file holds `content`. */
export function headerChanges(content: Buffer): fc.Arbitrary<Buffer[]> {
  const odd = fc.oneof(
    fc.record({ size: sizes }),
    fc.record({ type: types }),
    fc.record({ type: types, size: sizes }),
    fc.record({ name: names }),
    fc.record({ prefix: names, magic: fc.constantFrom('ustar\x0000', 'ustar  \0', '') }),
    fc.record({ mode: sizes }),
  );
  const file = (fields) => (n: number) => entry({ name: `f${n}`, ...fields }, content);
  const block = fc.oneof(
    { weight: 3, arbitrary: fc.constant(file({})) },
    { weight: 3, arbitrary: odd.map(file) },
    fc.tuple(fc.constantFrom('x', 'g'), fc.oneof(fc.record({ size: sizes }), fc.record({ path: names }))).map(
      ([type, fields]) =>
        () =>
          pax(type, fields),
    ),
    names.map((name) => () => entry({ name: '././@LongLink', type: 'L' }, Buffer.from(name))),
    fc
      .constantFrom(' 11 size=0\n', '10  size=0\n', '9 a=b\n', '-6 a=b\n')
      .map((text) => () => entry({ name: 'pax', type: 'x' }, Buffer.from(text))),
    fc.constant(() => Buffer.alloc(BLOCK)),
  );
  return fc.array(block, { minLength: 1, maxLength: 4 }).map((all) => all.map((make, n) => make(n)));
}
