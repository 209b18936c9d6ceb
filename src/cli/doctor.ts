import { examineMachine, getBrowser } from '../lab/api/index.ts';
import { command, printingResult } from './command.ts';
import { print } from './output.ts';

export const doctorCommand = command('doctor', 'say what this machine lacks, and how to get it')
  .option('--fix', 'get a browser if there is none')
  .action(
    printingResult(async ({ fix }: { fix?: boolean }) => {
      if (fix) await getBrowser((text) => print(process.stderr, text));
      const checks = await examineMachine();
      const ok = checks.every((check) => check.ok || !check.required);
      const lines = checks.map(
        ({ name, ok, required, detail, remedy }) =>
          `${(ok ? 'ok' : required ? 'NEEDED' : '-').padEnd(7)} ${name.padEnd(10)} ${detail}${remedy ? `\n${' '.repeat(19)}${remedy}` : ''}`,
      );
      return { json: { ok, checks }, text: lines.join('\n'), exitCode: ok ? 0 : 3 };
    }),
  );
