import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { htmlPage, tag } from '../../src/lab/core/util/html.ts';

const policyIn = (page: string) => /Content-Security-Policy" content="([^"]*)"/.exec(page)?.[1];

test('the tag escapes text and lists, and not its own results', () => {
  expect(tag`<p title="${`"'`}">${['<b>&', 1, tag`<br>`]}</p>`.markup).toBe(
    '<p title="&#34;&#39;">&#60;b&#62;&#38;1<br></p>',
  );
});

test('a page may load nothing, and run only its own script', () => {
  const plain = htmlPage({ title: '</title>', style: 'a > b {}' }, tag`<main></main>`);
  expect(policyIn(plain)).toBe("default-src 'none'; style-src 'unsafe-inline'");
  expect(plain).toContain('<title>&#60;/title&#62;</title>\n<style>a > b {}</style>');
  expect(plain).not.toMatch(/<script|noindex/);

  const script = 'if (1 < 2) focus();';
  const scripted = htmlPage({ title: '', style: '', script, noindex: true }, tag``);
  const digest = createHash('sha256').update(script).digest('base64');
  expect(policyIn(scripted)).toContain(`script-src 'sha256-${digest}';`);
  expect(scripted).toContain(`<script>${script}</script>`);
  expect(scripted).toContain('<meta name="robots" content="noindex">');
});
