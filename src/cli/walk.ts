import type { Walk } from '../contract/walk.ts';
import { walk as runWalk, walkSeveral, type HostWalk, type WalkOptions } from '../lab/api/index.ts';
import {
  inLab,
  sandboxCommand,
  wholeNumber,
  withModelOptions,
  type ModelFlags,
  type Result,
} from './command.ts';
import { describeFailure } from './failure.ts';
import { walkText } from './walk-text.ts';

const walkExitCode = ({ outcome }: Walk) => (outcome === 'cancelled' || outcome === 'interrupted' ? 3 : 0);

function hostResult({ host, out, ...result }: HostWalk): Required<Result> {
  if ('walk' in result) {
    const text = `${host}\n${walkText(result.walk)}`;
    return { json: { host, out, ...result.walk }, text, exitCode: walkExitCode(result.walk) };
  }
  const { message, exitCode } = describeFailure(result.error);
  return { json: { host, error: message }, text: `${host}\nerror: ${message}`, exitCode };
}

export const walkCommand = withModelOptions(
  sandboxCommand('walk', 'make qualified cases from an app, with no model'),
  "to look for a case's intent in the app's docs (default: none)",
)
  .argument('<host...>', 'folders or names')
  .option(
    '--count <n>',
    "how many cases to make for each host; 0 only lists the suite's blind spots",
    wholeNumber(0, 10_000),
    5,
  )
  .option('--out <dir>', 'the folder for the cases; several hosts get one each inside it', 'walked')
  .option('--seed <seed>', 'the same seed gives the same cases', '1')
  .option('--only <glob...>', 'plant only in these files')
  .option('--traffic <file...>', 'more requests: HAR, curl lines or OpenAPI')
  .option('--stryker <file>', "more candidates: Stryker's JSON report")
  .option('--combine', 'join two bugs in different files into each case')
  .action(
    inLab(async ({ lab, run, progress }, hosts: [string, ...string[]], flags: WalkOptions & ModelFlags) => {
      const options = { ...flags, budgetUsd: flags.budget };
      if (hosts.length === 1) {
        const result = await runWalk(lab, hosts[0], { ...options, ...run });
        return { json: result, text: walkText(result), exitCode: walkExitCode(result) };
      }
      const onHost = (host: string, index: number, count: number) =>
        progress.say(`Walking ${host} (${index + 1} of ${count})`);
      const answers = (await walkSeveral(lab, hosts, { ...options, ...run, onHost })).map(hostResult);
      return {
        json: { hosts: answers.map(({ json }) => json) },
        text: answers.map(({ text }) => text).join('\n\n'),
        exitCode: Math.max(...answers.map(({ exitCode }) => exitCode)),
      };
    }),
  );
