// Lists the cache items that are images in Docker engines.
import { z } from 'zod';
import {
  engineFault,
  imageName,
  withEngineTimeout,
  WORKSPACE_LABEL,
  workspaceLabel,
} from '../docker/container.ts';
import { engineStatus, type DockerEngine } from '../docker/engine.ts';
import type { CacheItem } from './kept.ts';
import type { Uses, WorkspaceDir } from './uses.ts';

const History = z.array(z.object({ Size: z.number() }));

/**
 * Lists this workspace's install and build images. Their base images are shared with other workspaces, and are never
 * evicted.
 */
export async function keptImages(
  home: WorkspaceDir,
  { docker }: DockerEngine,
  { held, used }: Uses,
): Promise<CacheItem[]> {
  const label = ['bugwalk=app', `${WORKSPACE_LABEL}=${workspaceLabel(home)}`];
  const kept: CacheItem[] = [];
  for (const { Id, RepoTags, Created } of await withEngineTimeout(
    docker.listImages({ filters: { label } }),
  ).catch(engineFault)) {
    // Podman puts a registry's name before the tag.
    const name = RepoTags?.map((tag) => /(?:^|\/)bugwalk:(\w+)$/.exec(tag)?.[1]).find(Boolean);
    if (!name) continue;
    const history: unknown = await withEngineTimeout(docker.getImage(Id).history()).catch(
      ignoringStatus(404),
    );
    if (!history) continue;
    kept.push({
      kind: 'image',
      name,
      bytes: History.parse(history)[0]?.Size ?? 0,
      usedAt: used.get(name)?.at ?? Created * 1000,
      inUse: held.has(name),
      // The engine refuses with 409 while a container runs on it.
      remove: () =>
        withEngineTimeout(docker.getImage(imageName(name)).remove()).then(
          () => true,
          ignoringStatus(404, 409),
        ),
    });
  }
  return kept;
}

const ignoringStatus =
  (...statuses: number[]) =>
  (error: unknown): false =>
    statuses.includes(engineStatus(error) ?? 0) ? false : engineFault(error);
