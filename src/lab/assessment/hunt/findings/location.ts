// Finds a host's findings from what the user typed.
import { existsSync } from 'node:fs';
import type { FindingsLocation } from '../../../../contract/findings.ts';
import type { Finding } from '../../../../contract/hunt.ts';
import { decodeText, InputError, isFolder, quoted, type Store } from '../../../core/index.ts';
import { specFiles } from '../../../engine/index.ts';
import { findHost, unknownHost, type Host } from '../../../source/index.ts';
import { FindingsFolder } from './folder.ts';

export interface HostFindings {
  /** For an added host, its pinned tree. */
  host: Host;
  folder: FindingsFolder;
}

export async function openFindings(store: Store, location: FindingsLocation): Promise<HostFindings> {
  const host = await findHost(store, location.host);
  if (!host) throw new InputError(await unknownHost(store, location.host));
  const folder = new FindingsFolder(store, host.file.name, location.findings);
  if ((location.findings !== undefined || existsSync(folder.dir)) && !(await isFolder(folder.dir)))
    throw new InputError(`${folder.dir} is no folder. Give the one that the hunt had as --findings.`);
  return { host, folder };
}

/** Returns the findings whose ids start with these, or all findings if no id is given. */
export async function chosen({ host, folder }: HostFindings, ids: string[] = []): Promise<Finding[]> {
  const all = await folder.all();
  // On another app, a check may pass only because its route is missing.
  const foreign = all.find((finding) => finding.host.normalize() !== host.file.name.normalize());
  if (foreign)
    throw new InputError(
      `${folder.dir} holds findings of ${quoted(foreign.host)}, and this host is ${quoted(host.file.name)}. Give each host its own folder.`,
    );
  if (!ids.length) return all;
  const named = ids.map((id) => {
    const [only, another] = all.filter((finding) => id && finding.id.startsWith(id.toLowerCase()));
    if (only && !another) return only;
    throw new InputError(
      `${only ? 'Several findings have ids that start' : 'No finding has an id that starts'} with ${quoted(id)}. \`bugwalk findings <host>\` lists them.`,
    );
  });
  return [...new Set(named)];
}

/** Returns the finding's check as a person reads it, without the helper files. */
export async function findingCode(folder: FindingsFolder, finding: Finding): Promise<string> {
  const checks = await folder.checksOf(finding);
  return specFiles(checks)
    .map((path) => decodeText(checks.get(path)?.bytes ?? Buffer.alloc(0)))
    .join('\n');
}

/** Marks findings as fixed on the user's word. A recheck verifies that. */
export async function markFixed(hostFindings: HostFindings, ids: string[]): Promise<Finding[]> {
  const marked: Finding[] = [];
  for (const finding of await chosen(hostFindings, ids))
    marked.push(
      finding.status === 'open'
        ? await hostFindings.folder.record(finding.id, { what: 'marked_fixed' }, { status: 'fixed' })
        : finding,
    );
  return marked;
}
