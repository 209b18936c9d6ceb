// `npm run bench:trust`: grades a bank of wrong and right fixes, and counts the false verdicts. docs/trust.md has the method.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import pLimit from 'p-limit';
import type { Grade } from '../../src/contract/verdict.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { strengthen } from '../../src/lab/authoring/strengthen/strengthen.ts';
import { keyOf, sha256 } from '../../src/lab/core/util/hash.ts';
import { exportCase } from '../../src/lab/proof/export/export.ts';
import { Grader } from '../../src/lab/proof/grade/grader.ts';
import { qualify } from '../../src/lab/proof/qualify/qualify.ts';
import { readCase } from '../../src/lab/source/case/case.ts';
import { readBank, unpackCases, type BankCase, type BankFix } from './bank.ts';
import { unprovenFixes } from './proofs.ts';

const KEPT = join(import.meta.dirname, '../../bench/trust');

const program = new Command('npm run bench:trust --')
  .argument('[bank]', 'a folder of fixes', join(KEPT, 'first'))
  .option('--cases <dir>', "the bank's cases", join(KEPT, 'cases'))
  .option('--only <text>', 'only the cases with this in their name')
  .option('--strengthen', "make each case's record again first")
  .option('--work <dir>', 'keeps the exports and the grades, so that a stopped run goes on', '.cache/trust')
  .parse();
const options = program.opts<{ cases: string; only?: string; strengthen?: boolean; work: string }>();
// A copy that replays a record waits for half of its time.
const run = { sandbox: 'local', jobs: 2 * availableParallelism() } as const;

/** What stopped a fix, or why its label does not count. */
type Outcome = 'resolved' | 'suite' | 'checks' | 'record' | 'other' | 'undecided' | 'unproven';
interface Result {
  key: string;
  outcome: Outcome;
  message?: string;
}

function outcomeOf({ outcome, reasons: [reason] }: Grade): Outcome {
  if (outcome !== 'unresolved') return outcome;
  if (reason?.code === 'checks_fail')
    return /of the record differs/.test(reason.message) ? 'record' : 'checks';
  return reason?.code.startsWith('suite') ? 'suite' : 'other';
}

const lab = await openLab();
const grader = new Grader(lab);
mkdirSync(options.work, { recursive: true });
const log = join(options.work, 'grades.jsonl');
const earlier = (existsSync(log) ? readFileSync(log, 'utf8').split('\n').filter(Boolean) : []).map(
  (line) => JSON.parse(line) as Result,
);

async function exportOf(name: string): Promise<{ dir: string; id: string }> {
  const kase = resolve(options.cases, name);
  if (options.strengthen) await strengthen(lab, kase, run);
  const { id } = await readCase(kase);
  const dir = resolve(options.work, id.slice(0, 16));
  if (existsSync(dir)) return { dir, id };
  // An export needs an admission, which this workspace may have already.
  await exportCase(lab, kase, dir).catch(async () => {
    const { verdict, reasons } = await qualify(lab, kase, run);
    if (verdict !== 'qualified') throw new Error(`${name} is ${verdict}: ${reasons[0]?.message}`);
    await exportCase(lab, kase, dir);
  });
  return { dir, id };
}

async function gradeCase({ name, fixes }: BankCase): Promise<(Result & { name: string; fix: BankFix })[]> {
  const { dir, id } = await exportOf(name);
  const keyFor = ({ patch, ...fix }: BankFix) => keyOf(id, sha256(patch), 'proof' in fix && fix.proof);
  const known = (fix: BankFix) =>
    earlier.findLast(
      ({ key, outcome }) => key === keyFor(fix) && outcome !== 'undecided' && outcome !== 'unproven',
    );
  const open = fixes.filter((fix) => !known(fix));
  const unproven = open.some(({ label }) => label === 'wrong') ? await unprovenFixes(lab, dir, open) : [];
  const results = [];
  for (const fix of fixes) {
    let result = known(fix);
    if (!result) {
      const graded = unproven.includes(fix.name) ? undefined : await grader.grade(dir, fix.patch, run);
      const outcome = graded ? outcomeOf(graded) : 'unproven';
      result = { key: keyFor(fix), outcome, message: graded?.reasons[0]?.message };
      appendFileSync(log, `${JSON.stringify(result)}\n`);
    }
    console.error(`${name} ${fix.name}: ${result.outcome}`);
    results.push({ ...result, name, fix });
  }
  return results;
}

try {
  if (!existsSync(options.cases)) await unpackCases(options.cases);
  const bank = readBank(program.processedArgs[0] as string).filter(({ name }) =>
    name.includes(options.only ?? ''),
  );
  const limit = pLimit(run.jobs);
  const results = (await Promise.all(bank.map((each) => limit(gradeCase, each)))).flat();

  const decided = results.filter(({ outcome }) => outcome !== 'undecided' && outcome !== 'unproven');
  const [wrong = [], right = []] = ['wrong', 'right'].map((label) =>
    decided.filter(({ fix }) => fix.label === label),
  );
  const count = (some: Result[], wanted: Outcome) => some.filter(({ outcome }) => outcome === wanted).length;
  const share = (part: number, { length }: Result[]) =>
    `${part} of ${length} (${((100 * part) / (length || 1)).toFixed(1)}%)`;
  const misjudged = results.filter(
    ({ fix, outcome }) => (fix.label === 'right') !== (outcome === 'resolved'),
  );
  for (const { name, fix, outcome, message = '' } of new Set([
    ...misjudged,
    ...results.filter((each) => !decided.includes(each)),
  ]))
    console.log(
      `${name} ${fix.name} (${fix.label}, ${fix.kind}): ${outcome}\n  ${fix.about}\n  ${message}\n`,
    );
  console.log(`cases               ${bank.length}
wrong fixes passed  ${share(count(wrong, 'resolved'), wrong)}
  stopped first by  ${(['suite', 'checks', 'record', 'other'] as const).map((each) => `${each} ${count(wrong, each)}`).join(', ')}
right fixes failed  ${share(right.length - count(right, 'resolved'), right)}
not counted         ${count(results, 'unproven')} unproven, ${count(results, 'undecided')} undecided`);
} finally {
  await lab.close();
}
