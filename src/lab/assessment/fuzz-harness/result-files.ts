import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../core/index.ts';
import { HEADING } from './summary.ts';

/**
 * Returns the paths for the result and its summary. Throws if either exists and was not written by an earlier scoring.
 */
export async function resultFiles(out: string): Promise<[json: string, markdown: string]> {
  const [json, markdown] = [join(out, 'harness-evaluation.json'), join(out, 'feedback-summary.md')];
  const markers = { [json]: '"trialSeconds":', [markdown]: HEADING };
  for (const [file, marker] of Object.entries(markers)) {
    const text = await readFile(file, 'utf8').catch(() => '');
    if (text && !text.includes(marker))
      throw new InputError(`${file} is not an earlier score's. Move it, or give another folder as --out.`);
  }
  return [json, markdown];
}
