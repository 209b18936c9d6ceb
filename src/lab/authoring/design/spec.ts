// Turns a chosen idea into a spec.yaml, which a person then accepts.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { Document, parseDocument } from 'yaml';
import { z } from 'zod';
import type { Design, DesignedSpec, Idea, ModelBudget } from '../../../contract/evidence.ts';
import type { Spec } from '../../../contract/race.ts';
import { askFor, createPayer, dataBudget, spentBy, type Model, type Payer } from '../../agents/index.ts';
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
import { isRouteOrLocation, missingFromHost } from './grounding.ts';
import { addressesIn, findDesignerModel } from './ideas.ts';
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
  /** The idea's number, counting from 1. */
  pick: number;
  /** The spec's file. By default, a new file in `folder`. */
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
  const model = await findDesignerModel(lab, options.model ?? design.model);

  return withSpecFile(idea.title, options, (file) =>
    runJob(lab, { kind: 'spec', subject: file }, options, async (job) => {
      const spec: Spec = {
        version: 1,
        host: isAbsolute(design.host) ? relative(dirname(file), design.host) || '.' : design.host,
        title: idea.title,
        ...(await draftDetails(createPayer(job, options), model, host, idea)),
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

async function draftDetails(payer: Payer, model: Model, host: Host, { title, behavior }: Idea) {
  const maxChars = dataBudget(model);
  const about = `${title} ${behavior}`;
  const fileText = (path: string) => String(host.tree.get(path)?.bytes.subarray(0, 50_000));
  const source = [...host.tree].filter(
    ([path, { bytes }]) => host.scope.isSource(path) && !bytes.includes(0),
  );
  const files = closest(about, source.map(([path]) => path).sort(), fileText);
  const spots = await blindSpotsNear(payer.job.store, host, about);
  if (!spots.length)
    payer.job.note(
      `No blind spot near it is known. \`bugwalk walk ${host.file.name} --count 0\` looks for them.`,
    );
  const whereEntries = ({ routes, places }: z.infer<typeof Draft>) => [
    ...routes,
    ...places.map((place) => (place.function ? `${place.file}: ${place.function}` : place.file)),
  ];

  const draft = await askFor(payer, model, {
    purpose: 'spec',
    data: {
      idea: { title, behavior },
      routes: closest(about, routesOfHost(host)).slice(0, maxChars / 400),
      files: files.slice(0, maxChars / 400),
      blind_spots: spots.map(({ file, line, shape }) => `${file}:${line}: ${shape.replaceAll('-', ' ')}`),
      source: Object.fromEntries(
        files
          .slice(0, FILES_SHOWN)
          .map((path) => [path, fileText(path).slice(0, maxChars / 2 / FILES_SHOWN)]),
      ),
    },
    schema: Draft,
    check(answer) {
      const prose = [answer.behavior, answer.why_tests_miss, answer.grading_rule, ...answer.checks].join(' ');
      const word = securityWord(answer.behavior);
      return [
        ...whereEntries(answer)
          .filter((entry) => !isRouteOrLocation(entry))
          .map(
            (entry) =>
              `"${entry}" is neither a route such as GET /items, nor a file and a function's bare name.`,
          ),
        ...missingFromHost([...new Set([...whereEntries(answer), ...namedIn(prose, host)])], host),
        ...addressesIn(prose).map((url) => `Leave out the address ${url}.`),
        ...(word ? [`The behavior speaks of "${word}", and security bugs are out of scope.`] : []),
      ];
    },
  });
  const { why_tests_miss, checks, grading_rule } = draft;
  return { behavior: draft.behavior, where: whereEntries(draft), why_tests_miss, checks, grading_rule };
}

/** Returns the routes and source paths that the prose mentions. */
const namedIn = (prose: string, { scope }: Host): string[] => [
  ...(prose.match(/\b(?:GET|POST|PUT|PATCH|DELETE) \/[\w/:{}[\]<>.-]*(?<![.:])/g) ?? []),
  ...(prose.match(/(?<![\w/.])(?:[\w.-]+\/)+[\w.-]+\.[a-z]+\b/g) ?? []).filter((path) =>
    scope.isSource(path),
  ),
];

/** Checks that everything the spec names exists in its host, and then records that a person has accepted it. */
export async function acceptSpec(lab: Lab, file: string): Promise<Spec> {
  const { spec, host } = await readSpec(lab, file);
  const word = securityWord(`${spec.title} ${spec.behavior}`);
  const faults = [
    ...missingFromHost(spec.where ?? [], host),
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
