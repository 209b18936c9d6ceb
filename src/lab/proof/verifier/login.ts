// Inspect grades in the agent's container, and its default solver ignores the task's `user`: its tools run
// `bash --login -c` as the image's user. That user must stay root, since Inspect uploads the checks as it, and
// Harbor's cloud back ends switch users with `su`. Nothing but a solver's tool starts bash that way.
import { readFile, writeFile } from 'node:fs/promises';
import { AGENT_USER, SECRET } from './places.ts';

const PROFILE = '/etc/profile';
const { name, uid } = AGENT_USER;

/** Scoring removes the closed folder that receives the checks, so a further attempt gets a new one. */
const AS_AGENT = `# A solver's command runs as ${name}, who can reach neither the grader nor its result.
if [ "\${BASH_EXECUTION_STRING+given}" = given ] && [ "$EUID" = 0 ]; then
  { read -rd '' _; read -rd '' first_option; } </proc/$$/cmdline
  if [ "$first_option" = --login ]; then
    /bin/mkdir -p -m 700 ${SECRET}
    HOME=/home/${name} USER=${name} LOGNAME=${name} exec /usr/bin/setpriv --reuid=${uid} --regid=${uid} \\
      --clear-groups --no-new-privs "$BASH" --login -c "$BASH_EXECUTION_STRING" "$0" "$@"
    exit 126
  fi
  unset first_option
fi
`;

export async function dropRootAtLogin(): Promise<void> {
  await writeFile(PROFILE, AS_AGENT + (await readFile(PROFILE, 'utf8').catch(() => '')));
}
