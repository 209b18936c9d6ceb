import { Option } from 'commander';
import { HuntSettings, Method, type Hunt } from '../contract/hunt.ts';
import { hunt as runHunt, plural } from '../lab/api/index.ts';
import { inLab, minutes, sandboxCommand } from './command.ts';
import { displayPath, table } from './output.ts';

function huntText({ outcome, methods, findings, unconfirmed, dir }: Hunt & { dir: string }): string {
  const rows = findings.map(({ id, severity, method, title, news }) => [
    id,
    severity,
    method,
    news === 'new' ? title : `${title} (${news})`,
  ]);
  return [
    table(methods.map(({ method, summary }) => [method, summary])),
    ...(rows.length ? [table([['finding', 'severity', 'method', ''], ...rows])] : []),
    ...(unconfirmed.length
      ? [
          [
            'Not confirmed on a fresh copy, and so not kept:',
            ...unconfirmed.map(({ title }) => `  ${title}`),
          ].join('\n'),
        ]
      : []),
    `${outcome}: ${rows.length ? `${plural(rows.length, 'finding')}, each with its check in ${displayPath(dir)}` : 'no finding'}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const huntCommand = sandboxCommand(
  'hunt',
  "look for a host's real bugs: fuzzing, properties, chaos and a crawl",
)
  .argument('<host>', 'a folder or a name')
  .option('--minutes <n>', 'how long to hunt, from when the host is built', minutes, 10)
  .addOption(new Option('--only <method...>', 'only these methods').choices(Method.options))
  .option('--properties <path...>', 'your own properties: Playwright files, or folders of them')
  .option('--traffic <file...>', 'requests to start from: HAR, curl lines or OpenAPI')
  .option('--seed <text>', "for the fuzzer's choices", '1')
  .option('--findings <dir>', "the folder of the host's findings (default: one in the workspace)")
  .action(
    inLab(async ({ lab, run }, host: string, { only, ...rest }: { only?: Method[] }) => {
      // A hunt runs many short copies, whose progress lines would only be noise.
      const onEntry: typeof run.onEntry = (entry) =>
        void ('copy' in entry || entry.type === 'plan' || run.onEntry?.(entry));
      const result = await runHunt(
        lab,
        HuntSettings.parse({ ...rest, host, methods: only && [...new Set(only)] }),
        { ...run, onEntry },
      );
      const exitCode =
        result.outcome !== 'complete' || !result.methods.some(({ ran }) => ran)
          ? 3
          : result.findings.length
            ? 1
            : 0;
      return { json: result, text: huntText(result), exitCode };
    }),
  );
