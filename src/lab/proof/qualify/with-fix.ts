// A red check on a real bug, and the app with that bug fixed, make a case.
import { parseDocument } from 'yaml';
import type { Qualification } from '../../../contract/verdict.ts';
import { decodeText, filterTree, makePatch, treeOf, type RunningJob, type Tree } from '../../core/index.ts';
import { ScriptWriter, specFile, testCode, verbatimStep, type SandboxChoice } from '../../engine/index.ts';
import { CASE_FILE, caseOf, HOST_FILE, hostOf, type Case, type Host } from '../../source/index.ts';
import { prove } from './prove.ts';

/** Beside the case: the app with its fix, which is the case's clean code. */
export const FIXED_HOST = 'host';

/** case.yaml with these keys set, and with its comments. */
export function withKeys({ files }: Case, keys: Record<string, unknown>): string {
  const document = parseDocument(decodeText(files.get(CASE_FILE)?.bytes ?? Buffer.alloc(0)));
  for (const [key, value] of Object.entries(keys)) document.set(key, value);
  return document.toString({ lineWidth: 0 });
}

interface Parts {
  dir: string;
  kase: Case;
  /** For its host file. */
  host: Host;
  buggy: Tree;
  fixed: Tree;
  /** Where the control goes. Checks run in the order of their files' names. */
  control?: string;
}

/** Returns the files that the case gains from its fix, and their quick qualification. Writes nothing. */
export async function withFix(
  job: RunningJob,
  { dir, kase, host, buggy, fixed, control = 'checks/control.spec.ts' }: Parts,
  options: { sandbox: SandboxChoice; jobs?: number },
): Promise<{ qualification: Qualification; added: Tree }> {
  const ready = verbatimStep('GET', host.file.ready);
  const call = new ScriptWriter([ready]).call(ready);
  const { code } = specFile([testCode('the app answers', [`await expect(await ${call}).toBeOK();`])]);
  const added = filterTree(
    treeOf({
      [control]: code,
      'bug.patch': await makePatch(fixed, buggy),
      [CASE_FILE]: withKeys(kase, { host: `./${FIXED_HOST}` }),
    }),
    (path) => path !== control || !kase.files.has(path),
  );
  const clean = hostOf(fixed, Buffer.from(host.text), HOST_FILE);
  const whole = caseOf(new Map([...kase.files, ...added]), dir);
  const { result } = await prove(job, clean, whole, { profile: 'quick', ...options });
  return { qualification: result, added };
}
