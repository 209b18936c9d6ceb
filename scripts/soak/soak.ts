import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findEngine, type DockerEngine } from '../../src/lab/engine/sandbox/docker/engine.ts';
import { hostFile, RIGHT_FIX, writeFiles, writeTinyCase } from '../../test/support/fixtures.ts';
import { SoakWorkspace } from './workspace.ts';

export interface Options {
  seed: string;
  kills: number;
  kinds: string[];
  faults: string[];
  load: number;
  admissions: number;
  files: number;
  leakFiles: number;
}

/** The tiny case, admitted and exported in a workspace. */
export interface AdmittedCase {
  workspace: SoakWorkspace;
  app: string;
  case: string;
  export: string;
  fix: string;
}

/** A check that hangs is given up after 10 s, not 30. */
export const SOAK_HOST = { 'bugwalk.yaml': hostFile({ limits: { check_seconds: 10 } }) };

/** One run of the soak: the state that its parts share, and their results. */
export class Soak {
  readonly figures: string[][] = [];
  readonly broken: string[] = [];
  /** The part that is running. */
  part = '';
  private readonly workspaces: SoakWorkspace[] = [];
  private readonly cleanUps: (() => unknown)[] = [];
  private isClosing = false;
  private sample: Promise<AdmittedCase> | undefined;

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

  /** Records each text as a broken invariant. While closing, the soak kills its own commands, so nothing counts. */
  report(when: string, violations: (string | false | undefined)[]): void {
    if (this.isClosing) return;
    for (const violation of violations.filter(Boolean)) {
      this.broken.push(`${this.part}: ${when}: ${violation}`);
      console.error(`BROKEN ${this.broken.at(-1)}`);
    }
  }

  /** True if a step must be skipped because the machine lacks something. In CI that is also a failure. */
  lacking(what: string, part: string, isThere: unknown): boolean {
    if (isThere) return false;
    this.figure(what, `skipped: this machine lacks ${part}`);
    this.report(what, [!!process.env.CI && `CI must have ${part}`]);
    return true;
  }

  lacksEngine(what: string): boolean {
    return this.lacking(what, 'a Docker engine in DOCKER_HOST', this.engine);
  }

  newWorkspace(): SoakWorkspace {
    const workspace = new SoakWorkspace(realpathSync(mkdtempSync(join(tmpdir(), 'soak-'))));
    this.workspaces.push(workspace);
    return workspace;
  }

  admitted(): Promise<AdmittedCase> {
    return (this.sample ??= (async () => {
      const workspace = this.newWorkspace();
      const dir = writeFiles(workspace.newFolder(), { 'fix.patch': RIGHT_FIX });
      const tiny = writeTinyCase(dir, { host: SOAK_HOST });
      await workspace.runOrThrow(['qualify', tiny.case]);
      await workspace.runOrThrow(['export', tiny.case, '--out', join(dir, 'export')]);
      return { workspace, ...tiny, export: join(dir, 'export'), fix: join(dir, 'fix.patch') };
    })());
  }

  /** Registers a clean-up that runs when the soak ends, even if it is stopped early. */
  atEnd(cleanUp: () => unknown): void {
    this.cleanUps.push(cleanUp);
  }

  /** Keeps the folders for inspection if an invariant broke. */
  async close(): Promise<void> {
    this.isClosing = true;
    for (const { children } of this.workspaces) for (const child of children) child.kill('SIGKILL');
    for (const cleanUp of this.cleanUps.splice(0).reverse()) await cleanUp();
    for (const workspace of this.workspaces.splice(0)) {
      await workspace.run(['clean']);
      if (this.broken.length) console.error(`Kept ${workspace.root}`);
      else rmSync(workspace.root, { recursive: true, force: true });
    }
  }
}

/** Counts equal texts, as in `3 qualified, 1 incomplete timeout`. */
export const tally = (words: string[]): string =>
  [...new Set(words)].map((word) => `${words.filter((each) => each === word).length} ${word}`).join(', ');

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
