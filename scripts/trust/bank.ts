// Reads a bank of fixes. bench/trust/README.md describes its files.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { writeFolder } from '../../src/lab/core/tree/folder.ts';
import { readArchive } from '../../src/lab/proof/bundle/archive.ts';

const Request = z.object({
  method: z.string(),
  url: z.string(),
  headers: z.record(z.string(), z.string()).default({}),
  body: z.json().optional(),
});
export type ProofRequest = z.infer<typeof Request>;

const named = { name: z.string(), kind: z.string(), about: z.string() };
const FixesFile = z.array(
  z.discriminatedUnion('label', [
    z.object({ ...named, label: z.literal('right') }),
    z.object({ ...named, label: z.literal('wrong'), proof: z.array(Request).min(1) }),
  ]),
);

export type BankFix = z.infer<typeof FixesFile>[number] & { patch: Buffer };

export interface BankCase {
  /** `<host>/<case>`, in the bank and among the cases alike. */
  name: string;
  fixes: BankFix[];
}

/** Writes the kept cases into a folder. */
export async function unpackCases(dir: string): Promise<void> {
  const archive = join(import.meta.dirname, '../../bench/trust/cases.tar.gz');
  await writeFolder(dir, await readArchive(readFileSync(archive), archive));
}

export function readBank(dir: string): BankCase[] {
  const folders = (parent: string) =>
    readdirSync(parent, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  return folders(dir)
    .flatMap((host) => folders(join(dir, host)).map((kase) => `${host}/${kase}`))
    .filter((name) => existsSync(join(dir, name, 'fixes.json')))
    .map((name) => ({
      name,
      fixes: FixesFile.parse(JSON.parse(readFileSync(join(dir, name, 'fixes.json'), 'utf8'))).map((fix) => ({
        ...fix,
        patch: readFileSync(join(dir, name, `${fix.name}.patch`)),
      })),
    }));
}
