// The lines of an image's set-up script that provide the servers of a host's services.
import type { HostFile } from '../../../../contract/host.ts';
import { InputError, SERVERS, serversNeeded, type ServerName } from '../../../core/index.ts';
import { LAB } from './container.ts';

export const IMAGE_NAME = /^[a-z0-9][\w./:@-]*$/i;

/** Debian has no MongoDB, so its server is copied out of MongoDB's own image. */
export const MONGOD = { inItsImage: '/usr/bin/mongod', copied: `${LAB}/mongod` };

/** The build for Ubuntu 22.04 needs no newer libraries than Debian 12 has. */
export function mongodbImage(): string {
  const name = process.env.BUGWALK_MONGODB_IMAGE || 'mongo:7.0-jammy';
  if (IMAGE_NAME.test(name)) return name;
  throw new InputError(
    `BUGWALK_MONGODB_IMAGE is ${JSON.stringify(name)}, which is not the name of an image.`,
  );
}

const APT_PACKAGES = { postgres: 'postgresql', mysql: 'mariadb-server', redis: 'redis-server' };

/** A shell expression for the path of the server's program, which is empty if there is none. */
const programPath = (name: ServerName) => `"$(server ${SERVERS[name].programs.join(' ')})"`;

/** Adds what the base lacks to the script's `$need`. */
export function serverNeeds(file: HostFile): string {
  const lines = serversNeeded(file.services).map((name) =>
    name === 'mongodb'
      ? `# From ${mongodbImage()}
[ -n ${programPath(name)} ] || mv ${MONGOD.copied} /usr/local/bin/mongod
rm -f ${MONGOD.copied}
mongod --version >/dev/null 2>&1 || need="$need libcurl4 libssl3"`
      : `[ -n ${programPath(name)} ] || need="$need ${APT_PACKAGES[name]}"`,
  );
  const server = `server() (
  PATH="$(ls -dv /usr/lib/postgresql/*/bin 2>/dev/null | tail -n 1):$PATH:/usr/sbin"
  for program; do command -v "$program" && break; done || true
)`;
  return lines.length ? [server, ...lines].join('\n') : '';
}

/**
 * Returns script lines that print `name=version` for each server, and their folders as `server_path`. They fail if a
 * server does not run.
 */
export function serverReport(file: HostFile): string {
  const names = serversNeeded(file.services);
  return [
    ...names.map(
      (name) => `${programPath(name)} --version >&2; echo "${name}=$(number ${programPath(name)})"`,
    ),
    `echo "server_path=${names.map((name) => `$(dirname ${programPath(name)})`).join(':')}"`,
  ].join('\n  ');
}
