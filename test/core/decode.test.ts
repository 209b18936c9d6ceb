import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText, withoutBom } from '../../src/lab/core/util/decode.ts';

test('any text comes back from UTF-8, and from each encoding that has a byte order mark', () => {
  const text = fc.string({ unit: 'binary' }).map((each) => `a${each.replaceAll('\r', '')}`);
  fc.assert(
    fc.property(text, (written) => {
      const marked = `\ufeff${written}`;
      const utf16 = () => Buffer.from(marked, 'utf16le');
      for (const bytes of [Buffer.from(written), Buffer.from(marked), utf16(), utf16().swap16()]) {
        expect(decodeText(bytes)).toBe(written);
        expect(withoutBom(bytes)).toEqual(Buffer.from(written));
      }
    }),
    { examples: [['a\u0080\u0092Ã©']] },
  );
});

test('other bytes are Windows-1252 as text, and are kept as bytes', () => {
  const bytes = Buffer.from('\x805 caf\xe9\r\n', 'latin1');
  expect(decodeText(bytes)).toBe('€5 café\n');
  expect(decodeText(Buffer.concat([Buffer.from('\ufeff'), bytes]))).toBe('€5 café\n');
  expect(withoutBom(Buffer.concat([Buffer.from('\ufeff'), bytes]))).toEqual(bytes);
});
