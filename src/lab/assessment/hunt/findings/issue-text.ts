// The texts of issues and comments. The app wrote much of them, so that part is redacted and stands in code blocks.
import { stripVTControlCharacters } from 'node:util';
import type { Finding } from '../../../../contract/hunt.ts';
import { clipped, keyOf } from '../../../core/index.ts';
import { Redactor, type Host } from '../../../source/index.ts';

/** GitHub takes a title of 256 characters and a body of 65,536. */
const MAX_CHARS = { title: 200, part: 4000, check: 12_000 };

/** Names a finding in its issue, on any machine. Hosts that share a repository may have findings with one id. */
export const markOf = ({ id, host }: Finding): string =>
  `<!-- bugwalk-finding ${id} ${keyOf(host.normalize()).slice(0, 8)} -->`;

const cut = (text: string, maxChars: number) => Buffer.from(clipped(text, maxChars)).toString();

function codeBlock(text: string, maxChars = MAX_CHARS.part, language = 'text'): string {
  const inside = cut(text, maxChars).replace(/`{20,}/g, (run) => run.replace(/`{19}/g, '$&\u200b'));
  const longest = Math.max(2, ...(inside.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${inside.trimEnd()}\n${fence}`;
}

const folded = (summary: string, content: string) =>
  `<details><summary>${summary}</summary>\n\n${content}\n\n</details>`;

export class IssueText {
  constructor(
    private readonly host: Host,
    private readonly withoutToken: (text: string) => string,
  ) {}

  /**
   * Redacts the texts together: a secret that one text, or the host's `env`, gives away by its name is replaced in
   * all.
   */
  private cleaned<Name extends string>(texts: Record<Name, string>): Record<Name, string> {
    const redactor = new Redactor();
    const plain = Object.entries<string>(texts).map(([name, text]) => ({
      name,
      text: this.withoutToken(stripVTControlCharacters(text))
        .replace(/(?![\n\t])\p{Cc}/gu, '')
        .replaceAll('<!-- bugwalk-', '<!-- bugwalk\u200b-'),
    }));
    for (const pair of Object.entries(this.host.file.env ?? {})) redactor.redact(pair.join('='));
    for (const { text } of plain) redactor.redact(text);
    return Object.fromEntries(plain.map(({ name, text }) => [name, redactor.redact(text)])) as Record<
      Name,
      string
    >;
  }

  issue(finding: Finding, code: string): { title: string; body: string } {
    const { id, severity, method, kind, signature } = finding;
    const redacted = this.cleaned({ ...signature, title: finding.title, log: finding.log, code });
    const title = cut(redacted.title.replace(/\s+/g, ' '), MAX_CHARS.title).replace(
      /@|#(?=\d)|GH-(?=\d)/gi,
      '$&\u200b',
    );
    const body = [
      markOf(finding),
      `Bugwalk found this, and confirmed it on a fresh copy. Finding \`${id}\`, severity **${severity}**, method \`${method}\`, kind \`${kind}\`.`,
      ...['### Inputs', codeBlock(redacted.inputs), '### Precondition', codeBlock(redacted.precondition)],
      ...[
        '### Expected',
        codeBlock(redacted.assertion_that_fails),
        '### Actual',
        codeBlock(redacted.actual_output),
      ],
      ...['### Environment', codeBlock(redacted.env)],
      ...(redacted.log.trim() ? [folded('What the app printed', codeBlock(redacted.log))] : []),
      folded('The check', codeBlock(redacted.code, MAX_CHARS.check, 'ts')),
      'What looks like a secret or personal data has been replaced by a stand-in of the same shape. The check that runs is in the folder of findings.',
      'Once this is labelled as fixed, `bugwalk findings verify` runs the check, and closes this after two passes in a row.',
    ];
    return { title: cut(`[${severity}] ${title}`, 250), body: body.join('\n\n') };
  }

  /** `words` are the lab's own, and `failure` is the check's. */
  comment(what: string, words: string, failure = ''): string {
    const mark = `<!-- bugwalk-${what} ${this.host.id.slice(0, 12)} -->`;
    return [mark, words, ...(failure ? [codeBlock(this.cleaned({ failure }).failure)] : [])].join('\n\n');
  }
}
