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

export async function openFindings(store: Store, shelf: FindingsLocation): Promise<HostFindings> {
  const host = await findHost(store, shelf.host);
  if (!host) throw new InputError(await unknownHost(store, shelf.host));
  const folder = new FindingsFolder(store, host.file.name, shelf.findings);
  if ((shelf.findings !== undefined || existsSync(folder.dir)) && !(await isFolder(folder.dir)))
    throw new InputError(`${folder.dir} is no folder. Give the one that the hunt had as --findings.`);
  return { host, folder };
}

/** With no ids, all of them. */
export async function chosen({ host, folder }: HostFindings, ids: string[] = []): Promise<Finding[]> {
  const all = await folder.all();
  // On another app, a check may pass for want of its route.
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

/** Its check as a person reads it, without the helpers. */
export async function findingCode(folder: FindingsFolder, finding: Finding): Promise<string> {
  const checks = await folder.checksOf(finding);
  return specFiles(checks)
    .map((path) => decodeText(checks.get(path)?.bytes ?? Buffer.alloc(0)))
    .join('\n');
}

/** Takes someone's word for it, until a recheck. */
export async function markFixed(shelf: HostFindings, ids: string[]): Promise<Finding[]> {
  const marked: Finding[] = [];
  for (const finding of await chosen(shelf, ids))
    marked.push(
      finding.status === 'open'
        ? await shelf.folder.record(finding.id, { what: 'marked_fixed' }, { status: 'fixed' })
        : finding,
    );
  return marked;
}
