// Turns a report of a real bug into a check that fails.
import { basename, extname } from 'node:path';
import { stringify } from 'yaml';
import type { CaseFile } from '../../../contract/case.ts';
import { SIGNATURE_QUESTIONS } from '../../../contract/evidence-words.ts';
import type { BugSignature, ModelBudget, Reproduction } from '../../../contract/evidence.ts';
import { createPayer, findModel, spentBy } from '../../agents/index.ts';
import {
  contribute,
  fillFolder,
  InputError,
  LIMITS,
  pinContributionKey,
  readLimited,
  runJob,
  treeOf,
  under,
  withOutFolder,
  type Lab,
} from '../../core/index.ts';
import { chooseSandbox, type RunOptions } from '../../engine/index.ts';
import {
  CASE_FILE,
  findHost,
  hostReference,
  pinsOf,
  Redactor,
  rememberCase,
  unknownHost,
} from '../../source/index.ts';
import { checkByModel } from './author.ts';
import { missingFrom, signatureByModel } from './extract.ts';
import { CHECK_TITLE, checkCode, draftCode, FAILS_WITH } from './plan-code.ts';
import { planByRules } from './plan.ts';
import { readReport } from './read.ts';
import { hostToTest } from './trees.ts';
import { trialsOn, type TrialOutcome } from './trial.ts';

export interface ReproduceOptions extends ModelBudget, RunOptions {
  host: string;
  /** By default, a folder named after `name`, which is the report's file. */
  out?: string;
  name?: string;
  /** The default folder's name, without the number that is added if it is taken. It overrides `name`. */
  stem?: string;
  /** The user's own check, a Playwright file. */
  check?: string;
  /** Parts of the signature that the user gives. They override the report's. */
  given?: Partial<BugSignature>;
  /** Called once at most, for the parts that are missing. */
  ask?: (missing: (keyof BugSignature)[]) => Promise<Partial<BugSignature>>;
}

const NEEDS_CHECK: TrialOutcome = {
  outcome: 'needs_check',
  message: 'The signature is whole, and the check is yours to finish.',
};

export function reproduce(lab: Lab, pasted: string, options: ReproduceOptions): Promise<Reproduction> {
  const { out, name = 'report', stem = `${basename(name, extname(name))}-case` } = options;
  return withOutFolder(out, stem, (dir) => reproduceIn(lab, pasted, options, dir));
}

async function reproduceIn(
  lab: Lab,
  pasted: string,
  options: ReproduceOptions,
  wanted: string,
): Promise<Reproduction> {
  const named = await findHost(lab, options.host);
  if (!named) throw new InputError(await unknownHost(lab, options.host));
  const { host, warning } = await hostToTest(lab, options.host, named);
  const model = options.model === undefined ? undefined : await findModel(lab, options.model);
  const own = options.check === undefined ? undefined : await readLimited(options.check, LIMITS.yamlBytes);
  const sandbox = await chooseSandbox(options.sandbox, { trusted: true });
  // Nothing below this line, the journal included, sees the report as it was pasted.
  const redactor = new Redactor();
  const { report, title, byRules, hasUnreadCurl } = readReport(pasted, redactor);
  const redacted = (parts: Partial<BugSignature> = {}): Partial<BugSignature> =>
    Object.fromEntries(
      Object.entries(parts).flatMap(([part, text]) =>
        text?.trim() ? [[part, redactor.redact(text.trim())]] : [],
      ),
    );

  return runJob(lab, { kind: 'reproduce', subject: wanted }, options, async (job) => {
    if (warning) job.warn(warning);
    const payer = createPayer(job, options);
    if (hasUnreadCurl) job.warn('A curl command in the report cannot be read, so no check is held to it.');
    const found = {
      ...(model ? await signatureByModel(payer, model, report, byRules) : byRules),
      ...redacted(options.given),
    };
    if (missingFrom(found).length) Object.assign(found, redacted(await options.ask?.(missingFrom(found))));
    const missing = missingFrom(found);
    const resultOf = async (
      { outcome, message }: TrialOutcome,
      rest: Pick<Reproduction, 'signature' | 'dir' | 'pinned' | 'failedOn'>,
    ) => ({
      ...{ outcome, message, missing, redacted: redactor.counts, warnings: [...job.warnings] },
      ...rest,
      ...(await spentBy(job)),
    });
    if (missing.length) {
      const message = `The report leaves this open: ${missing.map((part) => SIGNATURE_QUESTIONS[part]).join(' ')}`;
      return resultOf({ outcome: 'INSUFFICIENT_BUG_SIGNATURE', message }, { signature: found, dir: null });
    }

    const {
      inputs = '',
      precondition = 'cold',
      assertion_that_fails = '',
      actual_output = '',
      env = 'any',
    } = found;
    const signature = { inputs, precondition, assertion_that_fails, actual_output, env };
    const ending = extname(options.check ?? '') === '.js' ? 'js' : 'ts';
    const checksOf = (code: string | Buffer) => treeOf({ [`reported.spec.${ending}`]: code });
    const trial = trialsOn(job, host, sandbox, options.jobs);
    const tryOut = (code: string | Buffer) => trial(checksOf(code), signature);

    const plan = planByRules(signature);
    const ready = own ?? (plan && !model ? checkCode(plan, false) : undefined);
    const tried = ready
      ? { code: ready, trialOutcome: await tryOut(ready) }
      : model && (await checkByModel(payer, model, { host, signature }, tryOut));
    const { code, trialOutcome } = tried ?? { code: draftCode(signature), trialOutcome: NEEDS_CHECK };

    const pinned = trialOutcome.detects && pinsOf(checksOf(code));
    const file: CaseFile = {
      version: 1,
      title,
      host: await hostReference(lab, named, options.host, CASE_FILE, wanted),
      signature,
      detects: trialOutcome.detects ?? [{ check: CHECK_TITLE, fails_with: FAILS_WITH }],
      pinned,
    };
    const texts = treeOf({ [CASE_FILE]: stringify(file, { lineWidth: 0 }), 'report.md': `${report}\n` });
    const dir = await fillFolder(wanted, new Map([...texts, ...under('checks', checksOf(code))]));
    await rememberCase(lab, dir);
    if (model)
      await contribute(lab, pinned ? pinContributionKey(pinned) : dir, {
        job: job.id,
        role: 'reproducer',
        modelId: model.id,
      });
    return resultOf(trialOutcome, {
      signature,
      dir,
      pinned,
      failedOn: pinned && (await lab.blobs.putTree(host.tree)),
    });
  });
}
