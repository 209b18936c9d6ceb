import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { InputError, inTempFolder, treeFile, treeOf, type Tree } from '../../../core/index.ts';
import { GRADER, reportOf } from '../../bundle/index.ts';
import { expectedTests, PREDICTED_PATCH, SECRET, startRepository, WORK } from '../../verifier/index.ts';
import type { Task } from '../tasks.ts';
import { commonSteps, joinLines, taskBuildContext, VERIFIER, workSteps } from './image.ts';
import { goldPatch, workingGuide } from './statement.ts';

const DATASET = 'bugwalk/cases';
const SPLIT = 'test';

/**
 * When git refuses a prediction, the harness gives it to `patch` and then runs git, both as root. `patch`
 * would write into .git, whose settings can name a command to run.
 */
const PATCH_GUARD = `#!/bin/sh
# The verifier applies a prediction itself, to a fresh copy.
case "$*" in *' -i ${PREDICTED_PATCH}') exit 0 ;; esac
exec /usr/bin/patch "$@"
`;

export type SwebenchRow = Awaited<ReturnType<typeof swebenchTask>>['row'];

/** A row of the data set, and its folder in a task repository, which holds the same data and the image's definition. */
export async function swebenchTask(task: Task, code: Buffer) {
  const { id, host, contents } = task;
  const patch = await goldPatch(task);
  if (!isUtf8(patch)) {
    throw new InputError(
      "The fix is in a file that is not UTF-8, and SWE-bench's rows hold patches as text. Export it with --format harbor.",
    );
  }
  const about = {
    instance_id: id,
    repo: `bugwalk/${id.replace(/-[^-]*$/, '')}`,
    version: '1',
    base_commit: await inTempFolder(async (dir) => (await startRepository(dir, contents.buggy)).commit),
    // The name under which SWE-bench builds it.
    image: `swebench/sweb.eval.x86_64.${id}:latest`,
    log_parser: 'parse_log_jest_json',
    eval_type: 'pass_and_fail',
  };
  const tests = expectedTests(contents);
  const row = {
    ...about,
    problem_statement: reportOf(contents),
    hints_text: '',
    patch: patch.toString(),
    test_patch: '',
    eval_script: evalScript(await readFile(join(task.dir, GRADER))),
    ...tests,
  };

  const files: Tree = new Map([
    ...(await taskBuildContext(task, code)),
    ...treeOf({
      Dockerfile: joinLines([
        ...commonSteps(host.file),
        ...workSteps('swebench'),
        'COPY patch /usr/local/bin/patch',
        'RUN chmod 755 /usr/local/bin/patch',
        'COPY RUNNING.md /RUNNING.md',
      ]),
      'RUNNING.md': workingGuide(host.file, WORK.swebench),
      // Strings are quoted, because SWE-bench's YAML parser reads some unquoted ones as numbers.
      'task.yaml': stringify(
        { ...about, split: SPLIT, datasets: [DATASET] },
        { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', lineWidth: 0 },
      ),
      'tests.json': `${JSON.stringify(tests, null, 2)}\n`,
      'problem_statement.md': row.problem_statement,
      'gold.patch': row.patch,
      'test.patch': row.test_patch,
      'eval.sh': row.eval_script,
    }),
    ['patch', treeFile(PATCH_GUARD, true)],
  ]);
  return { row, files };
}

/** The files at the top of the folder. */
export const swebenchSet = (rows: SwebenchRow[]): Tree =>
  treeOf({
    'sweb.yaml': stringify({ datasets: [DATASET], splits: [SPLIT] }),
    'dataset.jsonl': jsonLines(rows),
    'gold.jsonl': jsonLines(
      rows.map(({ instance_id, patch }) => ({ instance_id, model_name_or_path: 'gold', model_patch: patch })),
    ),
  });

/** JSON Lines in ASCII: the harness also splits lines at characters such as U+2028, and reads in the machine's encoding. */
const jsonLines = (rows: object[]) =>
  joinLines(rows.map((row) => JSON.stringify(row))).replace(
    /[\u007f-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** The image is the agent's too, so the grader bundle comes with the script. */
const evalScript = (grader: Buffer) => `#!/bin/bash
set -uxo pipefail
set +x
exec 2>&1
[ ! -f "$0" ] || chmod go-rwx "$0"
base64 -d >${SECRET}/${GRADER} <<'END-OF-BUNDLE'
${grader.toString('base64').replace(/.{76}(?!$)/g, '$&\n')}
END-OF-BUNDLE
cd /
echo '>>>>> Start Test Output'
# The harness counts a log with these words among its infrastructure failures.
${VERIFIER} grade swebench || { echo 'Failed to launch a grade.'; echo '>>>>> Tests Errored'; false; }
echo '>>>>> End Test Output'
`;
