// From the chosen idea to a spec.yaml that a person accepts.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { Document, parseDocument } from 'yaml';
import { z } from 'zod';
import type { Design, DesignedSpec, Idea, ModelBudget } from '../../../contract/evidence.ts';
import type { Spec } from '../../../contract/race.ts';
import { askFor, dataBudget, payerOf, spentBy, type Model, type Payer } from '../../agents/index.ts';
import {
  busyText,
  contribute,
  decodeText,
  InputError,
  numberedNames,
  plural,
  readJob,
  requireWritable,
  runJob,
  withFreePath,
  withSoleUse,
  writeAtomic,
  type JobOptions,
  type Lab,
} from '../../core/index.ts';
import { closest, findHost, readSpec, routesOfHost, unknownHost, type Host } from '../../source/index.ts';
import { blindSpotsNear } from '../walk/index.ts';
import { isGrounded, ungrounded } from './grounding.ts';
import { addressesIn, designer } from './ideas.ts';
import { securityWord } from './standing.ts';

const FILES_SHOWN = 4;
const line = z.string().trim().min(1).max(2000);
const Draft = z.object({
  behavior: line.describe('What a user of this app would see go wrong'),
  routes: z.array(line).max(8).describe('From `routes`, as they are written there'),
  places: z
    .array(z.object({ file: line, function: z.string().nullish() }))
    .min(1)
    .max(5)
    .describe('Where the bug could be made'),
  why_tests_miss: line,
  checks: z.array(line).min(2).max(8).describe('What the hidden checks should cover, controls too'),
  grading_rule: line.describe('What a fix must do to count, in terms of requests and replies'),
});

export interface PickOptions extends ModelBudget, JobOptions {
  /** From 1. */
  pick: number;
  /** By default, a new file in this folder. */
  out?: string;
  folder?: string;
}

export async function readDesign(lab: Lab, id: string): Promise<Design> {
  const { kind, status, result } = await readJob(lab, id);
  if (kind === 'design' && status === 'finished') return result as Design;
  throw new InputError(`The job ${id} is no finished design. Run \`bugwalk design "<topic>"\` first.`);
}

/** Writes one of a design's ideas as a spec, which is not yet accepted. */
export async function draftSpec(lab: Lab, from: string, options: PickOptions): Promise<DesignedSpec> {
  const design = await readDesign(lab, from);
  const idea = design.ideas[options.pick - 1];
  if (!idea)
    throw new InputError(`The design has ${plural(design.ideas.length, 'idea')}. Pick one by its number.`);
  if (idea.standing === 'out_of_scope')
    throw new InputError(`Idea ${options.pick} is out of scope. ${idea.because} Pick another.`);
  const host = await findHost(lab, design.host);
  if (!host) throw new InputError(await unknownHost(lab, design.host));
  const model = await designer(lab, options.model ?? design.model);

  return withSpecFile(idea.title, options, (file) =>
    runJob(lab, { kind: 'spec', subject: file }, options, async (job) => {
      const spec: Spec = {
        version: 1,
        host: isAbsolute(design.host) ? relative(dirname(file), design.host) || '.' : design.host,
        title: idea.title,
        ...(await grounded(payerOf(job, options), model, host, idea)),
        sources: idea.sources.length
          ? idea.sources.map(({ url, title }) => (url ? { url, title } : title))
          : undefined,
        kind: idea.kind,
        standing: idea.standing,
        design: job.id,
        accepted: false,
      };
      const modelId = design.model === model.name ? model.id : null;
      await contribute(lab, job.id, { job: design.job, role: 'designer', modelId });
      await contribute(lab, job.id, { job: job.id, role: 'designer', modelId: model.id });
      const text = new Document(spec).toString({ lineWidth: 110 });
      await writeAtomic(file, text);
      return { file, text, standing: idea.standing, ...(await spentBy(job)) };
    }),
  );
}

export function requireNewFile(out: string | undefined): void {
  if (out !== undefined && existsSync(out))
    throw new InputError(`${out} is already there. Give a new file as --out.`);
}

function withSpecFile<T>(
  title: string,
  { out, folder = '.' }: PickOptions,
  work: (file: string) => Promise<T>,
): Promise<T> {
  const stem = (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['spec']).slice(0, 5).join('-').slice(0, 60);
  const writing = (file: string) => requireWritable(file).then(() => work(file));
  if (out === undefined) return withFreePath(numberedNames(resolve(folder, stem), '.yaml'), writing);
  return withSoleUse(out, busyText(out), async () => {
    requireNewFile(out);
    return writing(resolve(out));
  });
}

async function grounded(payer: Payer, model: Model, host: Host, { title, behavior }: Idea) {
  const room = dataBudget(model);
  const about = `${title} ${behavior}`;
  const textOf = (path: string) => String(host.tree.get(path)?.bytes.subarray(0, 50_000));
  const source = [...host.tree].filter(
    ([path, { bytes }]) => host.scope.isSource(path) && !bytes.includes(0),
  );
  const files = closest(about, source.map(([path]) => path).sort(), textOf);
  const spots = await blindSpotsNear(payer.job.store, host, about);
  if (!spots.length)
    payer.job.note(
      `No blind spot near it is known. \`bugwalk walk ${host.file.name} --count 0\` looks for them.`,
    );
  const whereOf = ({ routes, places }: z.infer<typeof Draft>) => [
    ...routes,
    ...places.map((place) => (place.function ? `${place.file}: ${place.function}` : place.file)),
  ];

  const draft = await askFor(payer, model, {
    purpose: 'spec',
    data: {
      idea: { title, behavior },
      routes: closest(about, routesOfHost(host)).slice(0, room / 400),
      files: files.slice(0, room / 400),
      blind_spots: spots.map(({ file, line, shape }) => `${file}:${line}: ${shape.replaceAll('-', ' ')}`),
      source: Object.fromEntries(
        files.slice(0, FILES_SHOWN).map((path) => [path, textOf(path).slice(0, room / 2 / FILES_SHOWN)]),
      ),
    },
    schema: Draft,
    check(answer) {
      const prose = [answer.behavior, answer.why_tests_miss, answer.grading_rule, ...answer.checks].join(' ');
      const word = securityWord(answer.behavior);
      return [
        ...whereOf(answer)
          .filter((entry) => !isGrounded(entry))
          .map(
            (entry) =>
              `"${entry}" is neither a route such as GET /items, nor a file and a function's bare name.`,
          ),
        ...ungrounded([...new Set([...whereOf(answer), ...namedIn(prose, host)])], host),
        ...addressesIn(prose).map((url) => `Leave out the address ${url}.`),
        ...(word ? [`The behavior speaks of "${word}", and security bugs are out of scope.`] : []),
      ];
    },
  });
  const { why_tests_miss, checks, grading_rule } = draft;
  return { behavior: draft.behavior, where: whereOf(draft), why_tests_miss, checks, grading_rule };
}

/** Routes in prose, and paths that would be source files. */
const namedIn = (prose: string, { scope }: Host): string[] => [
  ...(prose.match(/\b(?:GET|POST|PUT|PATCH|DELETE) \/[\w/:{}[\]<>.-]*(?<![.:])/g) ?? []),
  ...(prose.match(/(?<![\w/.])(?:[\w.-]+\/)+[\w.-]+\.[a-z]+\b/g) ?? []).filter((path) =>
    scope.isSource(path),
  ),
];

/** Records that a person accepts the spec as it now stands, once code has confirmed what it names. */
export async function acceptSpec(lab: Lab, file: string): Promise<Spec> {
  const { spec, host } = await readSpec(lab, file);
  const word = securityWord(`${spec.title} ${spec.behavior}`);
  const faults = [
    ...ungrounded(spec.where ?? [], host),
    ...(spec.grading_rule ? [] : ['It has no `grading_rule`. Say what a fix must do to count.']),
    ...(word ? [`It speaks of "${word}", and security bugs are out of scope.`] : []),
    ...(spec.standing === 'out_of_scope' ? ['Its `standing` is out_of_scope.'] : []),
  ];
  if (faults.length) throw new InputError([`${file} cannot be accepted. Edit it:`, ...faults].join('\n- '));
  const document = parseDocument(decodeText(await readFile(file)));
  document.set('accepted', true);
  await writeAtomic(file, document.toString({ lineWidth: 110 }));
  return { ...spec, accepted: true };
}
