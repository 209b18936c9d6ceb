// Scripted models. A script is a generator: it yields each reply, and gets the lab's answer to it.
import { stringify } from 'yaml';
import { prompt } from '../../src/lab/agents/model/structured.ts';
import { BUGGY, caseFile, checksFile, search } from './fixtures.ts';
import { startProvider } from './provider.ts';

export const call = (name, args = {}) => ({ calls: [[name, args]] });
export const bash = (command) => call('bash', { command });
export const SUBMIT = call('submit');

/** Writes files, by their paths below /workspace. */
export const write = (files) =>
  bash(
    Object.entries(files)
      .map(([path, text]) => `echo ${Buffer.from(text).toString('base64')} | base64 -d >/workspace/${path}`)
      .join('\n'),
  );

export const verdict = (answer) => call('verdict', { answer, reason: `The referee says ${answer}.` });

const FIXING = ['solver', 'analyst', 'fixer', 'test-writer', 'test-rewriter', 'validator', 'reviewer'];

const roleOf = ({ tools, messages }) => {
  const fixing = FIXING.find((role) => messages[0].content === prompt(role));
  if (fixing) return fixing;
  const names = tools.map((tool) => tool.function.name);
  return names.includes('verdict') ? 'referee' : names.includes('save_probe') ? 'probes' : 'author';
};

/** `models` has, by name, a script for each role (`author`, `probes`, `referee` or one of `FIXING`), and any `settings`. */
export async function scripted(models, onRequest = () => {}) {
  const running = new Map();
  const provider = await startProvider(async (body) => {
    onRequest();
    const role = roleOf(body);
    const said = body.messages.at(-1).content;
    const key = `${body.model} ${role}`;
    const script = models[body.model][role];
    if (!script) return verdict('yes');
    // A conversation that is sent again after a fault goes on with its script.
    const isNew = body.messages.length === 2 && !running.get(key)?.failedAtOnce;
    const steps = isNew || role === 'referee' ? script(said, body) : running.get(key).steps;
    running.set(key, { steps });
    const step = (await steps.next(said)).value ?? { content: 'I have nothing more to do.' };
    running.set(key, {
      steps,
      failedAtOnce: body.messages.length === 2 && ('status' in step || 'fault' in step),
    });
    return step;
  });
  const settings = (common = {}) => {
    const usual = { base_url: provider.url, usd_per_million: { input: 1, output: 2 }, ...common };
    const entries = Object.entries(models).map(([model, own]) => [
      model,
      { model, ...usual, ...own.settings },
    ]);
    return stringify({ version: 1, models: Object.fromEntries(entries) }, { aliasDuplicateObjects: false });
  };
  const sentTo = (role) => provider.requests.filter((body) => roleOf(body) === role);
  /** After a kill, the next first message begins a new conversation, and is no retry. */
  const forget = () => running.clear();
  return { ...provider, settings, sentTo, forget };
}

/** The tiny case, as its author would write it. */
export const TINY = {
  'app/src/search.js': BUGGY,
  'case/case.yaml': caseFile(),
  'case/checks/search.spec.ts': checksFile(),
  'case/report.md': 'I searched for APPLE and got nothing.\n',
};
export const TINY_SPEC = { title: 'Search misses capitals', behavior: 'A search in capitals finds nothing.' };

export const TINY_PROBES = {
  partial: 'query.trim().replace(/^./, (first) => first.toLowerCase())',
  stub: '/^[A-Z]+$/.test(query) ? query.toLowerCase() : query.trim()',
  overreach: 'query.toLowerCase()',
  alternative: "query.toLocaleLowerCase('en').trim()",
};

export function* saveProbes(probes) {
  for (const [kind, wanted] of Object.entries(probes)) {
    yield write({ 'app/src/search.js': search(wanted) });
    yield call('save_probe', { kind });
  }
  return yield SUBMIT;
}
