// Writes a suspect's check with the walk's writer.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { packagePath, treeOf, type Tree } from '../../core/index.ts';
import {
  call,
  code,
  namesOf,
  replyCode,
  requestLine,
  requestText,
  stringLiteral,
  tokenHelpers,
  type MadeCheck,
} from '../../engine/index.ts';
import { Flow, inputsOf, stepOf, type Script, type Step, type Value } from '../../source/index.ts';

export const NO_SERVER_ERROR = 'toMatch(/^([1-4]\\d\\d|501)$/)';

const HELPERS = {
  support: ['bodyOf', 'eventually', 'inflict', 'isRefused', 'isUp', 'json', 'outcomeOf', 'sizeOf', 'sleep'],
  browser: ['brokenLinks', 'follow', 'violationsOn', 'watch'],
  crawler: ['crawl'],
};
/** Restarts, and waiting for what may hang, take longer than a check usually has. */
const SLOW = /\b(inflict|crawl)\(/;

/** All that a check is written from, beside its script. */
export interface CheckSpec {
  /** What should happen: the message of the check's own assertion. */
  should: string;
  /** The check's lines, for its script or a shrunk one. */
  lines(writer: CheckWriter): string[];
  /** The steps with odd input, which a mended app may refuse. */
  odd?: number[];
  /** Ends with a plain request to the same route. Without it, a route that is gone or locked would pass for mended. */
  control?: Script;
  usesBrowser?: boolean;
}

export class CheckWriter {
  private readonly check: MadeCheck;
  private readonly names: Map<number, string>;

  constructor(
    private readonly suspect: CheckSpec,
    readonly script: Script,
    /** Numbers its unique texts. */
    run: number,
    /** In a trial, which only sorts out scripts, a check is less patient. */
    readonly isTrial: boolean,
  ) {
    // A step that uses every other gives each a name.
    const naming = { ...stepOf('GET', '/', 0), path: script.map(({ id }) => new Flow(id, [])) };
    this.check = { script: [...script, naming], run, statuses: [], expected: [] };
    this.names = namesOf(this.check.script);
  }

  get last(): Step {
    return this.script.at(-1) as Step;
  }

  /** A step as the script now has it. */
  step({ id }: Step): Step {
    return this.script.find((each) => each.id === id) as Step;
  }

  name({ id }: Step): string {
    return this.names.get(id) ?? '';
  }

  /** It follows no redirect, since one may lead off the copy. */
  call(step: Step): string {
    return call(step, this.check, '  ', true);
  }

  value(value: Value | undefined): string {
    return code(value, this.check, '  ');
  }

  /** Sends steps in turn. `kept` are those whose replies the check's own lines read. */
  steps(steps: Script, ...kept: Step[]): string[] {
    const used = this.script.flatMap(inputsOf).flatMap(([, leaf]) => (leaf instanceof Flow ? leaf.step : []));
    return steps.flatMap((step) => {
      const [name, isOdd] = [this.name(step), this.suspect.odd?.includes(step.id)];
      if (step.capture) return `const ${name} = await ${replyCode(step, this.check, '  ', true)};`;
      const isLogin = !isOdd && this.script.some(({ after }) => after?.includes(step.id));
      if (isLogin && !used.includes(step.id) && !kept.some(({ id }) => id === step.id))
        return `expect((await ${this.call(step)}).status()).toBeLessThan(400);`;
      if (!used.includes(step.id) && !kept.some(({ id }) => id === step.id))
        return isOdd ? `await outcomeOf(${this.call(step)});` : `await ${this.call(step)};`;
      if (!isOdd) return `const ${name} = await json(${this.call(step)});`;
      return [
        `const ${name}Reply = await ${this.call(step)};`,
        `if (isRefused(${name}Reply)) return;`,
        `const ${name} = await json(${name}Reply);`,
      ];
    });
  }

  /** The steps before one. */
  upTo(step = this.last, ...kept: Step[]): string[] {
    return this.steps(this.script.slice(0, this.script.indexOf(this.step(step))), ...kept);
  }

  /** The check's own assertion. */
  expect(actual: string, matcher: string): string {
    return `expect(${actual}, ${stringLiteral(this.suspect.should)}).${matcher};`;
  }

  get lastLine(): string {
    return requestLine(this.check, this.last, 60);
  }

  /** The requests as a person would read them. */
  get requests(): string[] {
    return this.script.map((step) => requestText(this.check, step));
  }

  private controlLines(): string[] {
    const { control } = this.suspect;
    if (!control || this.isTrial) return [];
    const w = new CheckWriter(
      { should: 'a plain request still reaches the route', lines: () => [] },
      control,
      2,
      false,
    );
    const lines = [...w.upTo(), w.expect(`await outcomeOf(${w.call(w.last)})`, 'not.toMatch(/^40[1345]$/)')];
    return ['{', ...lines.map((line) => `  ${line.replaceAll('\n', '\n  ')}`), '}'];
  }

  test(title: string): string {
    const own = this.suspect.lines(this);
    const isSlow = SLOW.test(own.join());
    const lines = [
      ...(isSlow ? ['test.slow();'] : []),
      ...(this.suspect.usesBrowser && /\brequest\./.test(own.join()) ? ['const { request } = page;'] : []),
      ...own,
      ...this.controlLines(),
    ];
    const fixtures = this.suspect.usesBrowser ? 'page, baseURL' : 'request';
    return `test(${stringLiteral(title)}, async ({ ${fixtures} }) => {\n${lines.map((line) => `  ${line}\n`).join('')}});\n`;
  }
}

/** One file of tests, and the helpers that they use. */
export function checkFiles(tests: string[]): Tree {
  const text = tests.join('\n');
  const used = Object.entries(HELPERS)
    .map(([file, names]) => ({
      file,
      names: names.filter((name) => new RegExp(`(?<![.\\w])${name}[()]`).test(text)),
    }))
    .filter(({ names }) => names.length);
  const files = new Set(used.flatMap(({ file }) => (file === 'crawler' ? [file, 'browser'] : file)));
  const imports = used.map(({ file, names }) => `import { ${names.join(', ')} } from './${file}.ts';\n`);
  const tokens = tokenHelpers(text);
  return treeOf({
    ...tokens.files,
    'finding.spec.ts': `import { expect, test } from '@playwright/test';\n${imports.join('')}${tokens.line}\n${text}`,
    ...Object.fromEntries(
      [...files].map((file) => [`${file}.ts`, readFileSync(packagePath('resources', 'hunt', `${file}.ts`))]),
    ),
    // With its own copy of axe, a check keeps its result when the rules change.
    ...(/\b(violationsOn|crawl)\(/.test(text) && {
      'axe.min.js': readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js')),
    }),
  });
}
