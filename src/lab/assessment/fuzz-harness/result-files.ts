import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../core/index.ts';
import { HEADING } from './summary.ts';

/** Where the result and its summary go. They replace an earlier score's, and no other file of these names. */
export async function resultFiles(out: string): Promise<[json: string, markdown: string]> {
  const [json, markdown] = [join(out, 'harness-evaluation.json'), join(out, 'feedback-summary.md')];
  const signs = { [json]: '"trialSeconds":', [markdown]: HEADING };
  for (const [file, sign] of Object.entries(signs)) {
    const text = await readFile(file, 'utf8').catch(() => '');
    if (text && !text.includes(sign))
      throw new InputError(`${file} is not an earlier score's. Move it, or give another folder as --out.`);
  }
  return [json, markdown];
}
