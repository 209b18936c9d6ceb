// `npm run soak -- [parts]`: kills, starves and crowds the lab, and checks that nothing is lost or falsely
// certified. docs/endurance.md has the method.
import { Argument, Command, Option } from 'commander';
import { wholeNumber } from '../../src/cli/command.ts';
import { table } from '../../src/cli/output.ts';
import { FAULTS } from './fault-kinds.ts';
import { faults } from './faults.ts';
import { KILL_TARGETS } from './kill-targets.ts';
import { kills } from './kills.ts';
import { leaks } from './leaks.ts';
import { load } from './load.ts';
import { scale } from './scale.ts';
import { sharing } from './sharing.ts';
import { seconds, Soak, type Options } from './soak.ts';

/** In the order in which they run. */
const PARTS = { kills, faults, sharing, scale, load, leaks };

const choiceOf = (flags: string, about: string, all: object) =>
  new Option(flags, about).choices(Object.keys(all)).default(Object.keys(all), 'all');
const count = wholeNumber(1, 10_000);

const program = new Command('npm run soak --')
  .addArgument(new Argument('[parts...]', 'by default, all').choices(Object.keys(PARTS)))
  .option('--seed <seed>', 'the same seed draws the same moments', '1')
  .option('--kills <n>', 'kills, shared among the kinds', count, 50)
  .addOption(choiceOf('--kinds <kind...>', 'what to kill', KILL_TARGETS))
  .addOption(choiceOf('--faults <fault...>', 'what goes wrong', FAULTS))
  .option('--load <n>', 'admissions under load of the sound case, and of the unsound ones', count, 20)
  .option('--admissions <n>', "admissions in one process, with the load part's", wholeNumber(3, 10_000), 100)
  .option('--files <n>', 'source files of the smaller host', count, 500)
  .option('--leak-files <n>', "more source files in the leaks part's host", wholeNumber(0, 10_000), 0)
  .parse();
if (process.platform !== 'linux') program.error('The soak reads /proc, so it needs Linux.');

const soak = await Soak.open(program.opts<Options>());
let stopping: Promise<never> | undefined;
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => {
    stopping ??= soak.close().then(() => process.exit(3));
  });

for (const [name, part] of Object.entries(PARTS)) {
  if (program.args.length && !program.args.includes(name)) continue;
  soak.part = name;
  const began = performance.now();
  await part(soak).catch((error: Error) =>
    soak.report('it could not go on', [error.stack ?? JSON.stringify(error)]),
  );
  // A soak that was stopped has no result.
  await stopping;
  soak.figure('took', seconds(performance.now() - began));
}
await soak.close();

console.log(table([['part', 'figure', 'value'], ...soak.figures]));
console.log(`\nSeed ${soak.options.seed}. Broken invariants: ${soak.broken.length}`);
for (const violation of soak.broken) console.log(`- ${violation}`);
process.exitCode = soak.broken.length ? 1 : 0;
