#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { messageOf } from '../lab/base/errors.ts';
import { VERSION } from '../lab/base/package.ts';
import { failureOf } from './failure.ts';
import { print } from './output.ts';
import { expandPaths } from './paths.ts';
import { guardOutput } from './stdout.ts';

const program = new Command('bugwalk')
  .description("Plants bugs that a web app's own tests miss, proves them fair, and exports them signed.")
  .version(VERSION);
const COMMANDS: Record<string, () => Promise<Command>> = {
  demo: async () => (await import('./demo.ts')).demo,
  doctor: async () => (await import('./doctor.ts')).doctor,
  catalog: async () => (await import('./catalog.ts')).catalog,
  host: async () => (await import('./host.ts')).host,
  shapes: async () => (await import('./shapes.ts')).shapes,
  new: async () => (await import('./new.ts')).new_,
  capture: async () => (await import('./capture.ts')).capture,
  probes: async () => (await import('./probes.ts')).probes,
  qualify: async () => (await import('./qualify.ts')).qualify,
  approve: async () => (await import('./approve.ts')).approve,
  export: async () => (await import('./export.ts')).export_,
  verify: async () => (await import('./verify.ts')).verify,
  import: async () => (await import('./import.ts')).import_,
  replay: async () => (await import('./replay.ts')).replay,
  grade: async () => (await import('./grade.ts')).grade,
  site: async () => (await import('./site.ts')).site,
  walk: async () => (await import('./walk.ts')).walk,
  hunt: async () => (await import('./hunt.ts')).hunt,
  harvest: async () => (await import('./harvest.ts')).harvest,
  report: async () => (await import('./report.ts')).report,
  reproduce: async () => (await import('./reproduce.ts')).reproduce,
  findings: async () => (await import('./findings.ts')).findings,
  models: async () => (await import('./models.ts')).models,
  design: async () => (await import('./design.ts')).design,
  race: async () => (await import('./race.ts')).race,
  evaluate: async () => (await import('./evaluate.ts')).evaluate,
  evaluation: async () => (await import('./evaluation.ts')).evaluation,
  fix: async () => (await import('./fix.ts')).fix,
  transcript: async () => (await import('./transcript.ts')).transcript,
  ledger: async () => (await import('./ledger.ts')).ledger,
  clean: async () => (await import('./clean.ts')).clean,
  repair: async () => (await import('./repair.ts')).repair,
  harness: async () => (await import('./harness.ts')).harness,
  mcp: async () => (await import('./mcp.ts')).mcp,
  serve: async () => (await import('./serve.ts')).serve,
};
// Loading them all would slow the start of each.
const named = Object.entries(COMMANDS).find(([name]) => name === process.argv[2]);
for (const load of named ? [named[1]] : Object.values(COMMANDS)) program.addCommand(await load());

function throwOnExit(command: Command): void {
  command.exitOverride().showHelpAfterError('(add --help for usage)').commands.forEach(throwOnExit);
}
throwOnExit(program);

program.hook('preAction', (_, acting) => expandPaths(acting));
guardOutput();

try {
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  const { message, exitCode } = failureOf(error);
  process.exitCode = isUsage ? (error.exitCode === 0 ? 0 : 2) : exitCode;
  if (!isUsage) print(process.stderr, `error: ${message}`);
  if (process.exitCode && process.argv.includes('--json')) {
    process.stdout.write(`${JSON.stringify({ error: messageOf(error).replace(/^error: /, '') }, null, 2)}\n`);
  }
}
