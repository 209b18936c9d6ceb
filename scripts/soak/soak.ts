import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findEngine, type DockerEngine } from '../../src/lab/engine/sandbox/docker/engine.ts';
import { hostFile, RIGHT_FIX, writeFiles, writeTinyCase } from '../../test/support/fixtures.ts';
import { Ground } from './ground.ts';

export interface Options {
  seed: string;
  kills: number;
  kinds: string[];
  faults: string[];
  load: number;
  admissions: number;
  files: number;
}

/** The tiny case, admitted and exported in its ground. */
export interface Admitted {
  ground: Ground;
  app: string;
  case: string;
  export: string;
  fix: string;
}

/** A check that hangs is given up after 10 s, not 30. */
export const SOAK_HOST = { 'bugwalk.yaml': hostFile({ limits: { check_seconds: 10 } }) };

/** One run: what its parts share, and what they found. */
export class Soak {
  readonly figures: string[][] = [];
  readonly broken: string[] = [];
  /** The part that is running. */
  part = '';
  private readonly grounds: Ground[] = [];
  private readonly undoings: (() => unknown)[] = [];
  private isClosing = false;
  private sample: Promise<Admitted> | undefined;

  private constructor(
    readonly options: Options,
    readonly engine: DockerEngine | undefined,
  ) {}

  /** As in the tests, only an engine that DOCKER_HOST names is used. */
  static async open(options: Options): Promise<Soak> {
    process.env.DOCKER_HOST ||= `unix://${join(import.meta.dirname, 'no-engine.sock')}`;
    return new Soak(options, await findEngine());
  }

  figure(name: string, value: string | number): void {
    this.figures.push([this.part, name, String(value)]);
    console.error(`${this.part}: ${name}: ${value}`);
  }

  /** Each is a broken invariant, unless the soak is being stopped and so kills what it looks at. */
  report(when: string, faults: (string | false | undefined)[]): void {
    if (this.isClosing) return;
    for (const fault of faults.filter(Boolean)) {
      this.broken.push(`${this.part}: ${when}: ${fault}`);
      console.error(`BROKEN ${this.broken.at(-1)}`);
    }
  }

  /** What lacks a part is skipped and says so, but fails in CI. */
  lacking(what: string, part: string, isThere: unknown): boolean {
    if (isThere) return false;
    this.figure(what, `skipped: this machine lacks ${part}`);
    this.report(what, [!!process.env.CI && `CI must have ${part}`]);
    return true;
  }

  lacksEngine(what: string): boolean {
    return this.lacking(what, 'a Docker engine in DOCKER_HOST', this.engine);
  }

  ground(): Ground {
    const ground = new Ground(realpathSync(mkdtempSync(join(tmpdir(), 'soak-'))));
    this.grounds.push(ground);
    return ground;
  }

  admitted(): Promise<Admitted> {
    return (this.sample ??= (async () => {
      const ground = this.ground();
      const dir = writeFiles(ground.folder(), { 'fix.patch': RIGHT_FIX });
      const tiny = writeTinyCase(dir, { host: SOAK_HOST });
      await ground.must(['qualify', tiny.case]);
      await ground.must(['export', tiny.case, '--out', join(dir, 'export')]);
      return { ground, ...tiny, export: join(dir, 'export'), fix: join(dir, 'fix.patch') };
    })());
  }

  /** For what outlives a part, or must go even if the soak is stopped within one. */
  atEnd(undo: () => unknown): void {
    this.undoings.push(undo);
  }

  /** After a broken invariant the folders stay, to be looked into. */
  async close(): Promise<void> {
    this.isClosing = true;
    for (const { children } of this.grounds) for (const child of children) child.kill('SIGKILL');
    for (const undo of this.undoings.splice(0).reverse()) await undo();
    for (const ground of this.grounds.splice(0)) {
      await ground.run(['clean']);
      if (this.broken.length) console.error(`Kept ${ground.root}`);
      else rmSync(ground.root, { recursive: true, force: true });
    }
  }
}

/** `3 qualified, 1 incomplete timeout` */
export const tally = (words: string[]): string =>
  [...new Set(words)].map((word) => `${words.filter((each) => each === word).length} ${word}`).join(', ');

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
