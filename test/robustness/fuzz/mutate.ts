// Changes to valid samples: to their bytes, their lines and their data.
import fc from 'fast-check';
import { IS_SCALED } from './run.ts';

export const NUMBERS = [
  '0',
  '-1',
  '1',
  '007',
  '1e400',
  '0.5',
  '65536',
  '2147483647',
  '4294967295',
  '9'.repeat(25),
];
const ODD = [
  '\0',
  '\r',
  '\t',
  '\n',
  ' ',
  '\\',
  '"',
  "'",
  '\xff',
  '\xc3',
  '\xef\xbb\xbf',
  '\xe2\x80\xa8',
  '\x1b[',
];

export const PATHS = [
  ...[
    '..',
    '../out',
    'a/../../out',
    '../../../out',
    './a',
    'a//b',
    'a/',
    '',
    '.',
    'C:/out',
    'C:out',
    '..\\out',
  ],
  ...[
    '.git/config',
    'a/.GIT/x',
    'node_modules/a.js',
    '__proto__',
    'constructor/x',
    '-rf',
    '~',
    'a\nb',
    'a\0b',
  ],
  ...['é', 'e\u0301', '\u202e', '\ud800', ' ', '%2e%2e/out', '．．/out', 'x'.repeat(255), 'x'.repeat(256)],
  ...['é'.repeat(128), 'd/'.repeat(400) + 'f', 'd/'.repeat(2040) + 'f', 'plain.js', 'new/plain.js'],
];

const place = fc.nat(999_999).map((number) => number / 1_000_000);
const pick = <T>(items: ArrayLike<T>, at: number) => Math.floor(at * items.length);

type Edit = (text: string) => string;

/** `words` are those of the format. The text is Latin-1, a character a byte. */
function edits(words: string[]): fc.Arbitrary<Edit> {
  const word = fc.constantFrom(...words, ...ODD);
  const splice =
    (at: number, length: number, put: (old: string) => string): Edit =>
    (text) => {
      const start = pick(text, at);
      return text.slice(0, start) + put(text.slice(start, start + length)) + text.slice(start + length);
    };
  const inPieces =
    (pattern: RegExp, at: number, put: (old: string, all: string[]) => string): Edit =>
    (text) => {
      const found = [...text.matchAll(pattern)];
      const { 0: old = '', index = 0 } = found[pick(found, at)] ?? {};
      return (
        text.slice(0, index) +
        put(
          old,
          found.map(([each]) => each),
        ) +
        text.slice(index + old.length)
      );
    };
  const LINE = /[^\n]*\n|[^\n]+/g;
  const repeats = fc.constantFrom(2, 30, 300, ...(IS_SCALED ? [3000] : []));
  return fc.oneof(
    fc
      .tuple(place, fc.nat(7))
      .map(([at, bit]) => splice(at, 1, (old) => String.fromCharCode(old.charCodeAt(0) ^ (1 << bit)))),
    fc.tuple(place, fc.nat(40)).map(([at, length]) => splice(at, length, () => '')),
    fc.tuple(place, word).map(([at, put]) => splice(at, 0, () => put)),
    fc
      .tuple(place, word, word, repeats)
      .map(([at, a, b, count]) => splice(at, 0, () => (a + b).repeat(count))),
    fc
      .tuple(place, fc.nat(20), repeats)
      .map(([at, length, count]) => splice(at, length, (old) => old.repeat(count))),
    place.map((at) => splice(at, Infinity, () => '')),
    place.map((at) => inPieces(LINE, at, () => '')),
    fc
      .tuple(place, place)
      .map(([at, from]) => inPieces(LINE, at, (old, all) => old + (all[pick(all, from)] ?? ''))),
    fc.tuple(place, word).map(([at, put]) => inPieces(LINE, at, (old) => put + old)),
    fc.tuple(place, word).map(([at, put]) => inPieces(/[\w./-]+/g, at, () => put)),
    fc.tuple(place, fc.constantFrom(...NUMBERS)).map(([at, put]) => inPieces(/\d+/g, at, () => put)),
  );
}

/** Up to three edits of a file. */
export const byteChanges = (words: string[] = []): fc.Arbitrary<(bytes: Buffer) => Buffer> =>
  fc.array(edits(words), { minLength: 1, maxLength: 3 }).map(
    (all) => (bytes) =>
      Buffer.from(
        all.reduce((text, edit) => edit(text), bytes.toString('latin1')),
        'latin1',
      ),
  );

export const mutated = (samples: (string | Buffer)[], words: string[]): fc.Arbitrary<Buffer> =>
  fc
    .tuple(fc.constantFrom(...samples), byteChanges(words))
    .map(([sample, change]) => change(Buffer.from(sample)));

/** As editors and shells save text. */
export const encodings = fc.constantFrom<(text: string) => Buffer>(
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
);

const values = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom<unknown>(
    undefined,
    null,
    [],
    {},
    [[]],
    [null],
    true,
    -1,
    2,
    1e308,
    2 ** 53,
    'x'.repeat(70_000),
  ),
  fc.constantFrom<unknown>(JSON.parse('{"__proto__": {"polluted": true}}'), { toString: 1 }, { length: 1e9 }),
  fc.constantFrom(...PATHS),
);

/** A copy of the data with one value replaced or taken out, or one item of a list doubled. */
export const dataChanges: fc.Arbitrary<(data: object) => object> = fc
  .tuple(place, values, fc.boolean())
  .map(([at, value, doubles]) => (data) => {
    const copy = structuredClone(data);
    const slotsOf = (owner): [object, string][] =>
      owner && typeof owner === 'object'
        ? Object.keys(owner).flatMap((key) => [[owner, key], ...slotsOf(owner[key])])
        : [];
    const slots = slotsOf(copy);
    const [owner, key] = slots[pick(slots, at)]!;
    if (doubles && Array.isArray(owner)) owner.push(owner[key]);
    else owner[key] = value;
    return copy;
  });
