#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { messageOf, VERSION } from '../lab/api/index.ts';
import { describeFailure } from './failure.ts';
import { print } from './output.ts';
import { expandPaths } from './paths.ts';
import { guardOutput } from './stdout.ts';

const program = new Command('bugwalk')
  .description("Plants bugs that a web app's own tests miss, proves them fair, and exports them signed.")
  .version(VERSION);
const COMMANDS: Record<string, () => Promise<Command>> = {
  demo: async () => (await import('./demo.ts')).demoCommand,
  doctor: async () => (await import('./doctor.ts')).doctorCommand,
  catalog: async () => (await import('./catalog.ts')).catalogCommand,
  host: async () => (await import('./host.ts')).hostCommand,
  shapes: async () => (await import('./shapes.ts')).shapesCommand,
  new: async () => (await import('./new.ts')).newCommand,
  capture: async () => (await import('./capture.ts')).captureCommand,
  probes: async () => (await import('./probes.ts')).probesCommand,
  strengthen: async () => (await import('./strengthen.ts')).strengthenCommand,
  qualify: async () => (await import('./qualify.ts')).qualifyCommand,
  approve: async () => (await import('./approve.ts')).approveCommand,
  export: async () => (await import('./export.ts')).exportCommand,
  verify: async () => (await import('./verify.ts')).verifyCommand,
  import: async () => (await import('./import.ts')).importCommand,
  replay: async () => (await import('./replay.ts')).replayCommand,
  grade: async () => (await import('./grade.ts')).gradeCommand,
  site: async () => (await import('./site.ts')).siteCommand,
  walk: async () => (await import('./walk.ts')).walkCommand,
  hunt: async () => (await import('./hunt.ts')).huntCommand,
  harvest: async () => (await import('./harvest.ts')).harvestCommand,
  report: async () => (await import('./report.ts')).reportCommand,
  reproduce: async () => (await import('./reproduce.ts')).reproduceCommand,
  findings: async () => (await import('./findings.ts')).findingsCommand,
  models: async () => (await import('./models.ts')).modelsCommand,
  design: async () => (await import('./design.ts')).designCommand,
  race: async () => (await import('./race.ts')).raceCommand,
  evaluate: async () => (await import('./evaluate.ts')).evaluateCommand,
  evaluation: async () => (await import('./evaluation.ts')).evaluationCommand,
  fix: async () => (await import('./fix.ts')).fixCommand,
  transcript: async () => (await import('./transcript.ts')).transcriptCommand,
  ledger: async () => (await import('./ledger.ts')).ledgerCommand,
  clean: async () => (await import('./clean.ts')).cleanCommand,
  repair: async () => (await import('./repair.ts')).repairCommand,
  harness: async () => (await import('./harness.ts')).harnessCommand,
  mcp: async () => (await import('./mcp.ts')).mcpCommand,
  serve: async () => (await import('./serve.ts')).serveCommand,
};
// Load only the command that was named: loading them all would slow every start.
const named = Object.entries(COMMANDS).find(([name]) => name === process.argv[2]);
const isVersion = ['--version', '-V'].includes(process.argv[2] ?? '');
for (const load of named ? [named[1]] : isVersion ? [] : Object.values(COMMANDS))
  program.addCommand(await load());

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
  const { message, exitCode } = describeFailure(error);
  process.exitCode = isUsage ? (error.exitCode === 0 ? 0 : 2) : exitCode;
  if (!isUsage) print(process.stderr, `error: ${message}`);
  if (process.exitCode && process.argv.includes('--json')) {
    process.stdout.write(`${JSON.stringify({ error: messageOf(error).replace(/^error: /, '') }, null, 2)}\n`);
  }
}
