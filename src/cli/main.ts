#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { codeOf, InputError, MachineError, messageOf } from '../lab/base/errors.ts';
import { VERSION } from '../lab/base/package.ts';
import { approve } from './approve.ts';
import { capture } from './capture.ts';
import { catalog } from './catalog.ts';
import { demo } from './demo.ts';
import { doctor } from './doctor.ts';
import { export_ } from './export.ts';
import { grade } from './grade.ts';
import { host } from './host.ts';
import { import_ } from './import.ts';
import { ledger } from './ledger.ts';
import { models } from './models.ts';
import { new_ } from './new.ts';
import { print } from './output.ts';
import { qualify } from './qualify.ts';
import { race } from './race.ts';
import { replay } from './replay.ts';
import { serve } from './serve.ts';
import { site } from './site.ts';
import { transcript } from './transcript.ts';
import { verify } from './verify.ts';

const program = new Command('bugwalk')
  .description("Plants bugs that a web app's own tests miss, proves them fair, and exports them signed.")
  .version(VERSION);
const commands = [
  demo,
  doctor,
  catalog,
  host,
  new_,
  capture,
  qualify,
  approve,
  export_,
  verify,
  import_,
  replay,
  grade,
  site,
  models,
  race,
  transcript,
  ledger,
  serve,
];
for (const each of commands) program.addCommand(each);

function throwOnExit(command: Command): void {
  command.exitOverride().showHelpAfterError('(add --help for usage)').commands.forEach(throwOnExit);
}
throwOnExit(program);

// A reader that has gone, as after `| head`, must not cut the clean-up short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  process.exitCode = isUsage && error.exitCode === 0 ? 0 : isUsage || error instanceof InputError ? 2 : 3;
  if (!isUsage) {
    // Only a fault in Bugwalk itself gets a stack trace. System errors name their own cause.
    const isExpected =
      error instanceof InputError ||
      error instanceof MachineError ||
      /^(E[A-Z]+|SQLITE_\w+)$/.test(codeOf(error) ?? '');
    print(
      process.stderr,
      `error: ${isExpected || !(error instanceof Error) ? messageOf(error) : error.stack}`,
    );
  }
  if (process.exitCode && process.argv.includes('--json')) {
    process.stdout.write(`${JSON.stringify({ error: messageOf(error).replace(/^error: /, '') }, null, 2)}\n`);
  }
}
