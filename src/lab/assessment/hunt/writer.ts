// Writes a suspect's check. It adds to the engine's writer what only a hunt needs: steps that the app may refuse.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { treeOf, type Tree } from '../../core/index.ts';
import {
  assertionCode,
  ScriptWriter,
  specFile,
  testCode,
  TOKEN_HELPERS,
  type HelperFile,
} from '../../engine/index.ts';
import type { Script, Step } from '../../source/index.ts';

/** A matcher for the result of `outcomeOf`. */
export const NO_SERVER_ERROR = 'toMatch(/^([1-4]\\d\\d|501)$/)';

const BROWSER_HELPERS: HelperFile = {
  folder: 'hunt',
  name: 'browser.ts',
  functions: ['brokenLinks', 'follow', 'violationsOn', 'watch'],
};
const HELPERS: HelperFile[] = [
  {
    folder: 'hunt',
    name: 'support.ts',
    functions: [
      'bodyOf',
      'eventually',
      'inflict',
      'isRefused',
      'isUp',
      'json',
      'outcomeOf',
      'sizeOf',
      'sleep',
    ],
  },
  BROWSER_HELPERS,
  { folder: 'hunt', name: 'crawler.ts', functions: ['crawl'], imports: [BROWSER_HELPERS] },
  TOKEN_HELPERS,
];
/** Restarts, and waiting for a request that may hang, take longer than a check is usually given. */
const SLOW_CALL = /\b(inflict|crawl)\(/;

/** All that a check is written from, besides its script. */
export interface CheckSpec {
  /** What should happen: the message of the check's own assertion. */
  should: string;
  /** The check's lines, for its script or a shrunk one. */
  lines(writer: SuspectWriter): string[];
  /** The ids of the steps with odd input, which a mended app may refuse. */
  odd?: number[];
  /** Ends with a plain request to the same route. Without it, a route that is gone or locked would pass for mended. */
  control?: Script;
  usesBrowser?: boolean;
}

export class SuspectWriter extends ScriptWriter {
  constructor(
    private readonly spec: CheckSpec,
    script: Script,
    run: number,
    /** A trial only sorts out which scripts fail, so its check waits less, and has no control. */
    readonly isTrial: boolean,
  ) {
    // A redirect may lead off the copy.
    super(script, { run, followsRedirect: () => false, namesEveryReply: true });
  }

  /** The script's own version of a step, which shrinking may have changed. */
  step({ id }: Step): Step {
    return this.script.find((each) => each.id === id) as Step;
  }

  /** The statements that send steps one after another. `kept` are the steps whose replies the check's own lines read. */
  steps(steps: Script, ...kept: Step[]): string[] {
    return steps.flatMap((step) => {
      const keepsReply = this.usedReplies.has(step.id) || kept.some(({ id }) => id === step.id);
      if (step.capture) return this.statement(step, true);
      if (this.spec.odd?.includes(step.id)) return this.refusable(step, keepsReply);
      const isLogin = this.script.some(({ after }) => after?.includes(step.id));
      return isLogin && !keepsReply
        ? `expect((await ${this.call(step)}).status()).toBeLessThan(400);`
        : this.statement(step, keepsReply);
    });
  }

  /** The statements that send all steps before this one. */
  upTo(step = this.last, ...kept: Step[]): string[] {
    return this.steps(this.script.slice(0, this.script.indexOf(this.step(step))), ...kept);
  }

  /** The check's own assertion. Only its failure shows the bug. */
  expect(actual: string, matcher: string): string {
    return assertionCode(actual, this.spec.should, matcher);
  }

  test(title: string): string {
    const { usesBrowser } = this.spec;
    const ownLines = this.spec.lines(this);
    const lines = [
      ...(SLOW_CALL.test(ownLines.join()) ? ['test.slow();'] : []),
      ...(usesBrowser && /\brequest\./.test(ownLines.join()) ? ['const { request } = page;'] : []),
      ...ownLines,
      ...this.controlLines(),
    ];
    return testCode(title, lines, usesBrowser ? 'page, baseURL' : 'request');
  }

  /** If the app refuses a step whose reply is needed, the bug cannot follow, and the check passes. */
  private refusable(step: Step, keepsReply: boolean): string[] {
    if (!keepsReply) return [`await outcomeOf(${this.call(step)});`];
    const name = this.name(step);
    return [
      `const ${name}Reply = await ${this.call(step)};`,
      `if (isRefused(${name}Reply)) return;`,
      `const ${name} = await json(${name}Reply);`,
    ];
  }

  private controlLines(): string[] {
    const { control } = this.spec;
    if (!control || this.isTrial) return [];
    const spec = { should: 'a plain request still reaches the route', lines: () => [] };
    const writer = new SuspectWriter(spec, control, 2, false);
    const lines = [
      ...writer.upTo(),
      writer.expect(`await outcomeOf(${writer.call(writer.last)})`, 'not.toMatch(/^40[1345]$/)'),
    ];
    // In a block, since its variables may have the names of the check's own.
    return ['{', ...lines.map((line) => `  ${line.replaceAll('\n', '\n  ')}`), '}'];
  }
}

/** One file of tests, and the helper files that they use. */
export function checkFiles(tests: string[]): Tree {
  const { code, helperFiles } = specFile(tests, { helpers: HELPERS });
  return treeOf({
    'finding.spec.ts': code,
    ...helperFiles,
    // With its own copy of axe, a check keeps its result when axe's rules change.
    ...(/\b(violationsOn|crawl)\(/.test(code) && {
      'axe.min.js': readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js')),
    }),
  });
}
