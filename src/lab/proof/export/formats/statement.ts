import type { HostFile } from '../../../../contract/host.ts';
import { STANDARD_PORTS } from '../../../../contract/services.ts';
import { InputError, makePatch } from '../../../core/index.ts';
import { serviceVariables } from '../../../engine/index.ts';
import { block, runningSteps } from '../../bundle/index.ts';
import { applyCasePatches } from '../../qualify/index.ts';
import { START_SERVICES, WORK } from '../../verifier/index.ts';
import type { Task } from '../tasks.ts';

/** SWE-bench's agents bring their own way to make a prediction, and a .gitignore overrides any git setting of the image. */
const FORCE_ADD =
  'They may be collected with `git add -A` and `git diff`, so run `git add -f` on each new file of the fix that a `.gitignore` covers.';

function servicesGuide({ services }: HostFile): string[] {
  if (!services) return [];
  const variables = Object.entries(serviceVariables(services, { host: '127.0.0.1', ports: STANDARD_PORTS }));
  const lines = [START_SERVICES, ...variables.map(([name, value]) => `export ${name}=${value}`)];
  return [
    '## Services',
    "To start the app's services, with no data, run this before you set the app's own variables:",
    block(lines.join('\n'), 'sh'),
  ];
}

/** How to work in a task's container. It comes from the host file alone, so it can say nothing about the bug. */
export function workingGuide(file: HostFile, work: string): string {
  const paragraphs = [
    `# Running ${file.name}`,
    `\`${work}\` holds the app${file.install ? ', with its dependencies installed' : ''}.`,
    ...runningSteps({ ...file, install: undefined }, work),
    ...servicesGuide(file),
    '## When you are done',
    `Leave your changes in \`${work}\`, committed or not.`,
    ...(work === WORK.swebench ? [FORCE_ADD] : []),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

/** The case's own fix, as git writes it. The case may hold it in a form that only the lab applies. */
export async function goldPatch({ host, kase, contents }: Task): Promise<Buffer> {
  const { trees, reasons } = await applyCasePatches(host, kase, 'quick');
  if (reasons[0]) throw new InputError(reasons[0].message);
  return makePatch(contents.buggy, trees.fixed);
}
