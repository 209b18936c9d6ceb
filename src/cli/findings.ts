import { InvalidArgumentError, Option, type Command } from 'commander';
import { ASSUMPTION_WORDS } from '../contract/findings-words.ts';
import { Assumptions, FIXED_LABEL, TOKEN_VARIABLE } from '../contract/findings.ts';
import {
  caseFrom,
  fileFindings,
  listFindings,
  markFindingsFixed,
  readFinding,
  recheck,
  reportOnFindings,
} from '../lab/api/index.ts';
import { command, forwardJsonOption, inLab, sandboxCommand, wholeNumber } from './command.ts';
import {
  caseText,
  filingText,
  findingsReportText,
  findingText,
  listText,
  recheckText,
} from './findings-text.ts';
import { displayPath, print, VERDICT_EXIT } from './output.ts';

type FindingsFlags<More = object> = More & { findings?: string };

const withFindingsLocation = (command: Command) =>
  command
    .argument('<host>', 'a folder or a name')
    .option('--findings <dir>', "the folder of the host's findings (default: one in the workspace)");

const ID = ['<id>', "a finding's id, or its start"] as const;
const REPO = [
  '--repo <owner/name>',
  `the repository on GitHub; the token is read from ${TOKEN_VARIABLE}`,
] as const;

const showSubcommand = withFindingsLocation(command('show', "show a finding's signature, check and history"))
  .argument(...ID)
  .action(
    inLab(async ({ lab }, host: string, id: string, { findings }: FindingsFlags) => {
      const { finding, checks } = await readFinding(lab, { host, findings }, id);
      return { json: { ...finding, checks }, text: findingText(finding, checks) };
    }),
  );

const fixedSubcommand = withFindingsLocation(
  command('fixed', 'mark findings as fixed, so that the next verify checks them'),
)
  .argument('<ids...>', 'their ids, or the starts of them')
  .action(
    inLab(async ({ lab }, host: string, ids: string[], { findings }: FindingsFlags) => {
      const marked = await markFindingsFixed(lab, { host, findings }, ids);
      return {
        json: { findings: marked },
        text: `${listText(marked)}\n\n\`bugwalk findings verify\` closes those whose checks pass.`,
      };
    }),
  );

const fileSubcommand = withFindingsLocation(
  command('file', 'file open findings as GitHub issues: a dry run without --yes'),
)
  .argument('[ids...]', 'only these findings')
  .requiredOption(...REPO)
  .option('--label <name...>', 'labels for the new issues')
  .option('--yes', 'file them')
  .action(
    inLab(
      async (
        { lab, signal },
        host: string,
        ids: string[],
        { label, ...rest }: FindingsFlags<{ repo: string; label?: string[]; yes?: boolean }>,
      ) => {
        const note = (text: string) => print(process.stderr, text);
        const result = await fileFindings(lab, { ...rest, host, ids, labels: label }, { signal, note });
        return { json: result, text: filingText(result) };
      },
    ),
  );

const verifySubcommand = withFindingsLocation(
  sandboxCommand('verify', 'rerun the checks of what is said to be fixed, and of the archive'),
)
  .argument('[ids...]', 'only these findings, whether or not they are said to be fixed')
  .option(...REPO)
  .option('--fixed-label <name>', `the label that says that an issue is fixed (default: ${FIXED_LABEL})`)
  .action(
    inLab(
      async (
        { lab, run },
        host: string,
        ids: string[],
        options: FindingsFlags<{ repo?: string; fixedLabel?: string }>,
      ) => {
        const onEntry: typeof run.onEntry = (entry) => void (entry.type === 'note' && run.onEntry?.(entry));
        const result = await recheck(lab, { ...options, host, ids }, { ...run, onEntry });
        return {
          json: result,
          text: recheckText(result),
          exitCode: { done: 0, failed: 1, unclear: 3 }[result.outcome],
        };
      },
    ),
  );

const caseSubcommand = withFindingsLocation(
  sandboxCommand('case', 'make a case of a finding that has been fixed'),
)
  .argument(...ID)
  .option('--out <dir>', 'the folder to write (default: one named after the finding)')
  .option('--only <glob...>', 'the files that hold the fix (default: all source that has changed)')
  .action(
    inLab(
      async (
        { lab, run },
        host: string,
        id: string,
        options: FindingsFlags<{ out?: string; only?: string[] }>,
      ) => {
        const result = await caseFrom(lab, { ...options, host, id }, run);
        return { json: result, text: caseText(result), exitCode: VERDICT_EXIT[result.qualification.verdict] };
      },
    ),
  );

const reportSubcommand = withFindingsLocation(
  command('report', 'report on one hunt or on some weeks, with an estimate of the return'),
)
  .option('--hunt <id>', "a hunt's id, or its start (default: the newest)")
  .addOption(
    new Option('--weeks <n>', 'the last so many weeks').argParser(wholeNumber(1, 520)).conflicts('hunt'),
  )
  .option('--out <dir>', 'write report.html and report.json into this new folder')
  .action(
    inLab(
      async (
        { lab },
        host: string,
        options: FindingsFlags<Assumptions & { hunt?: string; weeks?: number; out?: string }>,
      ) => {
        const { report, files } = await reportOnFindings(lab, { ...options, host, assumptions: options });
        return { json: { ...report, files }, text: findingsReportText(report, files) };
      },
    ),
  );

for (const name of Assumptions.keyof().options) {
  const schema = Assumptions.shape[name];
  const parse = (text: string) => {
    if (/^[\d.]+$/.test(text) && schema.safeParse(Number(text)).success) return Number(text);
    throw new InvalidArgumentError(`Give a number from 0 to ${schema.unwrap().maxValue}.`);
  };
  const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  const words = ASSUMPTION_WORDS[name].replace(/^.(?=[a-z])/, (first) => first.toLowerCase());
  reportSubcommand.option(`--${flag} <n>`, words, parse, schema.parse(undefined));
}

export const findingsCommand = withFindingsLocation(
  command('findings', "list a host's findings, or file, verify or report on them"),
)
  .addCommand(showSubcommand)
  .addCommand(fixedSubcommand)
  .addCommand(fileSubcommand)
  .addCommand(verifySubcommand)
  .addCommand(caseSubcommand)
  .addCommand(reportSubcommand)
  .hook('preAction', forwardJsonOption)
  .hook('preAction', (parent, acting) => void acting.setOptionValue('findings', parent.opts().findings))
  .action(
    inLab(async ({ lab }, host: string, options: FindingsFlags) => {
      const { dir, findings } = await listFindings(lab, { host, findings: options.findings });
      return {
        json: { dir, findings },
        text: findings.length
          ? listText(findings)
          : `${displayPath(dir)} holds no finding. \`bugwalk hunt\` looks for some.`,
      };
    }),
  );
