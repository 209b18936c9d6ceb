// The image of a task, the same for every evaluator. Text from a host file reaches it only as data in a file.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { stringify } from 'yaml';
import type { HostFile } from '../../../../contract/host.ts';
import { InputError, quoted, treeOf, type Tree } from '../../../core/index.ts';
import { baseFor, IMAGE_NAME, MONGOD, mongodbImage, ROOT, setUpScript } from '../../../engine/index.ts';
import { HOST_FILE } from '../../../source/index.ts';
import { AGENT } from '../../bundle/index.ts';
import {
  BROWSER,
  BROWSERS,
  CODE_DIR,
  MAIN,
  PUBLIC,
  SECRET,
  WORK,
  type Evaluator,
} from '../../verifier/index.ts';
import type { Task } from '../tasks.ts';

const MIN_NODE_VERSION = 20;
const CODE_ARCHIVE = 'bugwalk.tar.gz';
const SET_UP = 'set-up.sh';

export const VERIFIER = `node ${CODE_DIR}/${MAIN}`;

/** Throws for a host that cannot run in a task's image. */
export function taskBaseImage(file: HostFile): string {
  if (file.node && !semver.intersects(file.node, `>=${MIN_NODE_VERSION}`)) {
    throw new InputError(
      `${file.name} needs Node ${file.node}, and the verifier, which shares its image, needs ${MIN_NODE_VERSION} or later. Export it with --format bugwalk.`,
    );
  }
  const base = baseFor(file);
  if (IMAGE_NAME.test(base)) return base;
  throw new InputError(
    `${quoted(base)} is not the name of an image. Correct ${file.image ? '`image` in the host file' : 'BUGWALK_IMAGE'}.`,
  );
}

/** What `commonSteps` copies. None of it is made from the clean code or the case's secrets. */
export async function taskBuildContext({ dir, host }: Task, code: Buffer): Promise<Tree> {
  return treeOf({
    [CODE_ARCHIVE]: code,
    [SET_UP]: setUp(host.file),
    [AGENT]: await readFile(join(dir, AGENT)),
    // Written anew, and so without its author's comments.
    [HOST_FILE]: stringify(host.file, { aliasDuplicateObjects: false }),
  });
}

/** The Dockerfile's steps up to the install that the verifier's copies start from. Tasks of one host share all but the last two steps. */
export const commonSteps = (file: HostFile): string[] => [
  `FROM ${taskBaseImage(file)}`,
  'USER root',
  `COPY ${SET_UP} ${CODE_ARCHIVE} ${CODE_DIR}/`,
  ...(file.services?.includes('mongodb')
    ? [`COPY --from=${mongodbImage()} ${MONGOD.inItsImage} ${MONGOD.copied}`]
    : []),
  `RUN sh ${CODE_DIR}/${SET_UP}`,
  `COPY ${AGENT} ${HOST_FILE} ${PUBLIC}/`,
  `RUN ${VERIFIER} install`,
];

/** The agent's folder, on top of `commonSteps`. */
export const workSteps = (evaluator: Evaluator): string[] => [
  `RUN ${VERIFIER} prepare ${evaluator}`,
  `ENV PLAYWRIGHT_BROWSERS_PATH=${BROWSERS} BUGWALK_BROWSER=${BROWSER} PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS=1`,
  `WORKDIR ${WORK[evaluator]}`,
];

export const joinLines = (lines: string[]): string => `${lines.join('\n')}\n`;

/** As in the lab, it installs only what the base lacks, so a base that has it all needs no network. */
const setUp = (file: HostFile) => `set -e
node -e 'process.exit(parseInt(process.versions.node) < ${MIN_NODE_VERSION} ? 1 : 0)' ||
  { echo 'The base image must have Node ${MIN_NODE_VERSION} or later.' >&2; exit 1; }
provide() {
  command -v "$1" >/dev/null ||
    { apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$1"; }
}
provide git
provide tmux || echo 'The image has no tmux. Grading needs none, but agents such as Terminus do.' >&2
tar -xzf ${CODE_DIR}/${CODE_ARCHIVE} -C ${CODE_DIR}
rm ${CODE_DIR}/${CODE_ARCHIVE}
mkdir -p ${ROOT} ${PUBLIC} ${SECRET}
chmod 700 ${PUBLIC} ${SECRET}
${setUpScript(file)}
`;
