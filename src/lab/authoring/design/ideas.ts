// Generates a few bug ideas from a topic and from bug reports.
import { realpath } from 'node:fs/promises';
import { z } from 'zod';
import type { Design, Idea, IdeaSource, ModelBudget } from '../../../contract/evidence.ts';
import {
  askFor,
  createPayer,
  dataBudget,
  findModel,
  HOW_TO_ADD,
  loadSearcher,
  MAX_QUERY_LENGTH,
  search,
  spentBy,
  type Model,
  type Payer,
} from '../../agents/index.ts';
import {
  InputError,
  MachineError,
  plural,
  readSettings,
  runJob,
  someOf,
  type JobOptions,
  type Lab,
} from '../../core/index.ts';
import { findHost, routesOfHost, unknownHost, type Host } from '../../source/index.ts';
import { ideaScope, qualifiedKinds } from './standing.ts';

export interface DesignOptions extends ModelBudget, JobOptions {
  host: string;
  /** Pasted reports. */
  reports?: Omit<IdeaSource, 'url'>[];
  search?: boolean;
}

const line = z.string().trim().min(1);
const Ideas = z.object({
  ideas: z
    .array(
      z.object({
        title: line.max(200).describe('The symptom, in one line'),
        behavior: line.max(2000).describe('What a user of this app would see go wrong'),
        kind: line
          .max(60)
          .describe('One of `qualified_kinds` if it fits exactly, or else a new name such as lost-sort'),
        out_of_scope: z.string().nullish().describe('Why, if it is out of scope'),
        cites: z.array(z.string()).describe('The `id` of each source that reports such a bug'),
      }),
    )
    .min(3)
    .max(5),
});

export async function design(lab: Lab, topic: string, options: DesignOptions): Promise<Design> {
  if (!topic.trim())
    throw new InputError('The topic is empty. Name a behavior, such as "paging skips rows".');
  const host = await findHost(lab, options.host);
  if (!host) throw new InputError(await unknownHost(lab, options.host));
  const model = await findDesignerModel(lab, options.model);
  const isNamed = options.host.normalize() === host.file.name.normalize();
  const reference = isNamed ? options.host : await realpath(options.host).catch(() => options.host);

  return runJob(lab, { kind: 'design', subject: topic }, options, async (job) => {
    const payer = createPayer(job, options);
    const found = options.search === false ? NO_SEARCH : await searchForReports(payer, topic);
    const sources = [...(options.reports ?? []), ...found.sources];
    const ideas = await ideasFrom(payer, model, { topic, host, sources });
    const about = { topic, host: reference, model: model.name, search: found.search };
    return { ...about, sources, ideas, warnings: [...job.warnings], ...(await spentBy(job)) };
  });
}

/** Returns the named model, or else the only model in the settings. */
export async function findDesignerModel(lab: Lab, name?: string): Promise<Model> {
  const names = name === undefined ? Object.keys((await readSettings(lab)).models) : [name];
  if (names[0] !== undefined && names.length === 1) return findModel(lab, names[0]);
  throw new InputError(
    names.length
      ? `Choose a model with --model: ${someOf(names, 10)}.`
      : `The designer needs a model, and the settings name none. Add one with:\n  ${HOW_TO_ADD}`,
  );
}

type SearchOutcome = Pick<Design, 'search' | 'sources'>;
const NO_SEARCH: SearchOutcome = { search: 'not_made', sources: [] };

async function searchForReports(payer: Payer, topic: string): Promise<SearchOutcome> {
  const { job } = payer;
  const searcher = await loadSearcher(job.store);
  if (!searcher.hasKey) {
    job.note(`${searcher.keyVariable} is not set, so no public reports are looked for.`);
    return NO_SEARCH;
  }
  try {
    const query = `bug report: ${topic}`.slice(0, MAX_QUERY_LENGTH);
    const results = await search(payer, searcher, { query, purpose: 'finding reports' });
    const sources = results.filter(({ url }) => /^https?:\/\/\S+$/.test(url));
    if (sources.length) job.note(`The search found ${plural(sources.length, 'page')}.`);
    else job.warn('The search found nothing, so no idea cites a public report.');
    return { search: sources.length ? 'found' : 'nothing_found', sources };
  } catch (error) {
    if (!(error instanceof MachineError)) throw error;
    job.warn(`${error.message} No idea cites a public report.`);
    return { search: 'failed', sources: [] };
  }
}

async function ideasFrom(
  payer: Payer,
  model: Model,
  { topic, host, sources }: { topic: string; host: Host; sources: IdeaSource[] },
): Promise<Idea[]> {
  const maxChars = dataBudget(model);
  const kinds = await qualifiedKinds(payer.job.store);
  const byId = new Map(sources.map((source, index) => [source.url ?? `report ${index + 1}`, source]));
  const known = new Set(byId.keys());
  const readme = [...host.tree].find(([path]) => /^readme(\.\w+)?$/i.test(path))?.[1].bytes ?? '';

  const { ideas } = await askFor(payer, model, {
    purpose: 'ideas',
    data: {
      topic: topic.slice(0, maxChars / 8),
      app: {
        name: host.file.name,
        readme: String(readme).slice(0, maxChars / 8),
        routes: someOf(routesOfHost(host), Math.floor(maxChars / 250)),
      },
      qualified_kinds: kinds,
      sources: [...byId].map(([id, { title, text }]) => ({
        id,
        title: title.slice(0, 200),
        text: text.slice(0, maxChars / 2 / byId.size),
      })),
    },
    schema: Ideas,
    check: (answer) =>
      answer.ideas.flatMap(({ title, behavior, cites }, index) => {
        const invented = [...cites, ...addressesIn(`${title} ${behavior}`)].filter((id) => !known.has(id));
        if (invented.length)
          return `Idea ${index + 1} cites ${someOf(invented)}, which is not among the sources.`;
        return known.size && !cites.length ? `Idea ${index + 1} cites no source.` : [];
      }),
  });
  return ideas.map(({ title, behavior, cites, ...idea }) => ({
    title,
    behavior,
    ...ideaScope({ ...idea, text: `${title} ${behavior}` }, kinds),
    sources: [...byId].filter(([id]) => cites.includes(id)).map(([, { url, title }]) => ({ url, title })),
  }));
}

/** Returns the URLs in prose, which count as citations. The app's own address and example domains are left out. */
export const addressesIn = (text: string): string[] =>
  (text.match(/https?:\/\/[^\s"'`<>]*[\w/]/g) ?? []).filter(
    (url) => !/^\w+:\/\/(localhost|127\.0\.0\.1|([\w-]+\.)*example\.(com|org|net))([:/]|$)/.test(url),
  );
