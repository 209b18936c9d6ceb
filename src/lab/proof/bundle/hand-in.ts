// The commands with which a solver makes its patch. They use a repository of their own beside the app, so that
// neither the app's ignore rules and attributes nor the solver's own repository and git settings affect the patch.
import type { HostFile } from '../../../contract/host.ts';
import { LEFT_OUT, MAX_LEFT_OUT, shellWord, WITH_IGNORED } from '../../core/index.ts';
import { sourceGlobs } from '../../source/index.ts';

/** For info/attributes, which overrides every .gitattributes. */
export const EXACT_BYTES = '* -text -ident -filter -working-tree-encoding !diff';

const REPOSITORY = '../start.git';
const PLAIN_GIT = `g() { env -i PATH="$PATH" GIT_CONFIG_NOSYSTEM=1 git --git-dir=${REPOSITORY} --work-tree=. "$@"; }`;
/** Folders of installs and builds, which never hold source. They can be larger than a patch may be. */
const GENERATED_FOLDERS = 'node_modules .venv site-packages __pycache__ .next .nuxt .svelte-kit .turbo'.split(
  ' ',
);
const LIST = `g ls-files ${GENERATED_FOLDERS.map((name) => `-x ${name}`).join(' ')}`;
const ADD = 'g update-index --add --remove --replace -z --stdin';

export const BEFORE_WORK = `git init -q --bare --template= ${REPOSITORY}
mkdir -p ${REPOSITORY}/info && echo '${EXACT_BYTES}' > ${REPOSITORY}/info/attributes
${PLAIN_GIT}
${LIST} -zo | ${ADD}
g tag start $(g write-tree)`;

export const afterWork = (host: HostFile): string => `git --git-dir=${REPOSITORY} read-tree start
${PLAIN_GIT}
${LIST} -zco -- ${pathspecs(host).map(shellWord).join(' ')} | ${ADD}
{ echo '${WITH_IGNORED}'
  ${LIST} -zmo --exclude-standard | tr '\\n\\0' '?\\n' | head -n ${MAX_LEFT_OUT} | sed 's/^/${LEFT_OUT}/'
  g diff --cached --binary --no-renames start; } > ../fix.patch`;

/** Pathspecs that cover all of the source. git's globs have no braces or groups, so such a glob becomes its whole base folder. */
const pathspecs = (host: HostFile): string[] => [
  ...new Set(
    sourceGlobs(host).map(({ base, glob }) =>
      glob && !/[{}()[\]\\]|[^/]\*\*|\*\*[^/]/.test(glob)
        ? `:(glob)${glob}`
        : base
          ? `:(literal)${base}`
          : '.',
    ),
  ),
];
