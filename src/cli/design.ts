import { basename } from 'node:path';
import { STANDING_WORDS } from '../contract/evidence-words.ts';
import type { Design } from '../contract/evidence.ts';
import {
  acceptSpec,
  designFromReports,
  draftSpec,
  InputError,
  readDesign,
  readPasted,
  requireNewFile,
} from '../lab/api/index.ts';
import {
  command,
  inLab,
  wholeNumber,
  withModelOptions,
  type Context,
  type ModelFlags,
  type Result,
} from './command.ts';
import { askInTerminal, canAsk, displayPath, spentLines } from './output.ts';

interface Options extends ModelFlags {
  host?: string;
  report?: string[];
  search: boolean;
  pick?: number;
  from?: string;
  out?: string;
  accept?: string;
  json?: boolean;
}

const ideasText = ({ ideas }: Design) =>
  ideas
    .map(({ title, behavior, kind, standing, because, sources }, index) =>
      [
        `${index + 1}. ${title}`,
        behavior,
        `${kind}: ${STANDING_WORDS[standing]}${standing === 'out_of_scope' ? `. ${because}` : ''}`,
        ...sources.map(({ url, title }) => `from ${url ?? title}`),
      ].join('\n   '),
    )
    .join('\n\n');

async function findIdeas(
  { lab, run }: Context,
  topic: string | undefined,
  options: Options,
): Promise<Design> {
  const { host, model, budget, search, from, report = [] } = options;
  if (from !== undefined && topic === undefined) return readDesign(lab, from);
  if (from !== undefined || topic === undefined || host === undefined)
    throw new InputError('Give a topic and --host, or --from and --pick, or --accept.');
  const reports = [];
  for (const file of report) reports.push({ title: basename(file), text: await readPasted(file) });
  return designFromReports(lab, topic, { host, model, budgetUsd: budget, search, reports, ...run });
}

async function accept({ lab }: Context, file: string): Promise<Result> {
  const spec = await acceptSpec(lab, file);
  const next = `bugwalk race ${displayPath(file)} --model <name> --budget <usd>`;
  return {
    json: { file, spec },
    text: `Accepted, with this grading rule: ${spec.grading_rule}\nStart the race:  ${next}`,
  };
}

export const designCommand = withModelOptions(
  command('design', 'turn a topic and public bug reports into a spec for a race')
    .argument('[topic]', 'a behavior or topic, in quotes')
    .option('--host <host>', 'a folder or a name'),
  'which designs (default: the only one)',
)
  .option('--report <file...>', 'bug reports of your own; - is standard input')
  .option('--no-search', 'send nothing to Tavily')
  .option('--pick <n>', 'write this idea as a spec', wholeNumber(1, 5))
  .option('--from <job>', 'take the ideas of an earlier design')
  .option('--out <file>', 'the spec to write (default: one named after the idea)')
  .option('--accept <spec>', 'confirm what an edited spec names, and accept it')
  .action(
    inLab(async (context, topic: string | undefined, options: Options) => {
      if (options.accept !== undefined) return accept(context, options.accept);
      const { lab, run, progress } = context;
      const { model, budget, out } = options;
      // A file that is in the way is refused before anything is spent.
      requireNewFile(out);
      const found = await findIdeas(context, topic, options);
      const paid = options.from === undefined ? [found] : [];
      const later = `bugwalk design --from ${found.job} --pick <n>`;

      const isAsked = !options.pick && !options.json && canAsk();
      if (isAsked || options.pick) progress.say(`\n${ideasText(found)}\n\nFor another idea:  ${later}\n`);
      const pick = isAsked
        ? Number(await askInTerminal('Which idea becomes a spec? Enter for none:'))
        : options.pick;
      if (!pick) {
        const lines = [...(isAsked ? [] : [ideasText(found), '']), ...spentLines(...paid), `Next:  ${later}`];
        return { json: found, text: lines.join('\n') };
      }

      const budgetUsd = Math.max(
        0,
        paid.reduce((left, job) => left - job.settledUsd - job.reservedUsd, budget),
      );
      const spec = await draftSpec(lab, found.job, { pick, out, model, budgetUsd, ...run });
      const next = `Edit it, its grading rule too, then:  bugwalk design --accept ${displayPath(spec.file)}`;
      return {
        json: { ...found, spec },
        text: [spec.text, ...spentLines(...paid, spec), `Wrote ${displayPath(spec.file)}.`, next].join('\n'),
      };
    }),
  );
