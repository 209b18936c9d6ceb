import { join, resolve } from 'node:path';
import type { Grade } from '../../../contract/verdict.ts';
import { keyOf, LIMITS, readLimited, sha256, type Lab } from '../../core/index.ts';
import { openExport, SUMS, type OpenExport } from '../bundle/index.ts';
import { gradeOpened, type GradeOptions } from './grade.ts';
import { SharedControls } from './shared-controls.ts';

/** An open export holds its trees in memory. */
const MAX_OPEN_EXPORTS = 4;

/** Grades a series of fixes. The grades of one export share its verified contents and its control copies, in memory alone. */
export class Grader {
  private readonly controls = new SharedControls();
  /** The most recently used comes last. */
  private readonly exports = new Map<string, Promise<OpenExport>>();

  constructor(private readonly lab: Lab) {}

  /** As the function `grade`. Calls may overlap. */
  async grade(folder: string, fix: Buffer | string, options: GradeOptions = {}): Promise<Grade> {
    const opened = await this.open(folder, options.key);
    return gradeOpened(this.lab, { folder, opened, controls: this.controls }, fix, options);
  }

  /** Verifies an export, unless this grader has just verified the one that is now in the folder. */
  async open(folder: string, keyFile?: string): Promise<OpenExport> {
    const { lab, exports } = this;
    const sums = await readLimited(join(folder, SUMS), LIMITS.yamlBytes).catch(() => undefined);
    if (!sums) return openExport(lab, folder, keyFile);
    const key = keyOf(resolve(folder), sha256(sums), keyFile);
    const opening = exports.get(key) ?? openExport(lab, folder, keyFile);
    exports.delete(key);
    exports.set(key, opening);
    for (const oldest of [...exports.keys()].slice(0, -MAX_OPEN_EXPORTS)) exports.delete(oldest);
    return opening.catch((error: unknown) => {
      exports.delete(key);
      throw error;
    });
  }
}
