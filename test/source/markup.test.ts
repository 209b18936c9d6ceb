import { Parser } from 'htmlparser2';
import { expect, test } from 'vitest';
import { plainMarkup } from '../../src/lab/source/traffic/markup.ts';
import { Random } from '../../src/lab/source/traffic/random.ts';
import { differences } from '../../src/lab/source/traffic/views.ts';

const page = (text: string) => ({ status: 200, text, headers: { 'content-type': 'text/html' } });

test.each([
  ['<p>&#34;a&#39; &#62; &#38;</p>', `<p>"a' > &amp;</p>`, false],
  ['<input value="&#60;b&#62; &#x22;">', '<input value="<b> &quot;">', false],
  ['<p>&lt;b&gt;</p>', '<p><b></p>', true],
  ['<p>&amp;amp;</p>', '<p>&amp;</p>', true],
  ['<input value="&quot;">', '<input value=""">', true],
  ["<input value='&#39;'>", "<input value='''>", true],
])('%s and %s differ: %s', (clean, buggy, differs) => {
  expect(!differences(page(clean), page(buggy)).next().done).toBe(differs);
});

test('a parser reads a line and its plain form alike, and the plain form stays as it is', () => {
  const read = (html: string) => {
    let seen = '';
    new Parser({
      onopentag: (name, attributes) => void (seen += JSON.stringify([name, attributes])),
      ontext: (text) => void (seen += text),
    }).end(html);
    return seen;
  };
  const random = new Random('markup');
  const signs = [
    'a',
    ' ',
    '&',
    '&amp;',
    '&#38;',
    '&lt;',
    '&#x3C;',
    '>',
    '&gt;',
    '&quot;',
    '&#34;',
    "'",
    '&#39;',
    '&#10;',
  ];
  const text = () => Array.from({ length: 5 }, () => random.pick(signs)).join('');
  for (let round = 0; round < 500; round++) {
    const line = `<p title="${text()}">${text()} < ${text()}</p>`;
    const plain = plainMarkup(line);
    expect([read(plain), plainMarkup(plain)], line).toEqual([read(line), plain]);
  }
});
