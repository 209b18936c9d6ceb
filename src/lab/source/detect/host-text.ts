import { Document, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import type { HostFile } from '../../../contract/host.ts';
import type { Detected } from './detected.ts';

/** The comment for each key, in the order of the file. */
const COMMENTS: Record<keyof HostFile, string> = {
  version: 'The format of this file.',
  name: 'What cases call this host.',
  dir: 'The folder in which all but install runs.',
  node: 'The Node versions that the app runs on.',
  python: 'The Python versions that the app runs on.',
  python_tools: 'The lab gets these if this machine lacks them.',
  package_manager: 'The lab gets it if this machine lacks it.',
  image: 'The Docker image to start from. It must have Node.',
  install: 'Runs once, on clean code. The only step that may use the network.',
  build: 'Runs once for each distinct tree.',
  build_cache: 'Folders that make the next build faster.',
  services: "Servers of each copy's own, reset for each start.",
  databases: 'More databases to make.',
  database_users: 'More PostgreSQL users to make.',
  migrate: 'Creates the schema.',
  seed: 'Adds the data that each start begins with.',
  start: 'Gets PORT, and DATA_DIR: an empty folder.',
  ready: 'Polled until it answers 2xx, a redirect, 401 or 403.',
  ready_status: 'Another status at `ready` that means that the app is up.',
  ready_ports: 'Servers beside the app, which must listen before it is ready.',
  ready_log: 'What the app prints once it has set itself up.',
  port: 'The fixed port that the app is reached on.',
  ports: 'Other fixed ports that the app or its suites listen on.',
  env: "Given to every command. A value may quote the lab's variables.",
  login: 'How to log in, where the walk cannot find out.',
  suite: "The app's own tests. A junit or jest command writes its report to $REPORT_FILE.",
  lint: 'Lint and type checks, in which a planted bug may cause no new error.',
  source: 'Where a bug or a fix may land. Tests never count.',
  tests: 'Tests and helpers, beyond the usual folders and names.',
  limits: 'How long each step may take, and how much a container may use.',
};
const STYLE = { lineWidth: 0, flowCollectionPadding: false };
const EXAMPLES = {
  start: 'node server.js',
  suite: {
    runner: 'junit',
    command: 'node --test --test-reporter=junit --test-reporter-destination="$REPORT_FILE"',
  },
  source: ['src/**'],
};

/** Formats the draft as a host file. Each missing key appears as a commented example. */
export function hostFileText({ draft, missing }: Detected): string {
  const keys = Object.keys(COMMENTS) as (keyof HostFile)[];
  const blocks = keys.flatMap((key) => {
    if (draft[key] !== undefined) return [`# ${COMMENTS[key]}\n${keyAsYaml(key, draft[key])}`];
    const gap = missing.find((each) => each.key === key);
    return gap ? [`${gap.question}\n${keyAsYaml(key, EXAMPLES[gap.key])}`.replace(/^(?=.)/gm, '# ')] : [];
  });
  return blocks.join('\n');
}

function keyAsYaml(key: string, value: unknown): string {
  const document = new Document({ [key]: value }, { aliasDuplicateObjects: false });
  const node = document.get(key);
  if (isSeq(node)) node.flow = !['source', 'suite'].includes(key);
  return document.toString(STYLE);
}

/** Sets these values in a host file, and keeps everything else. A new key goes after `start`. */
export function withValues(text: string, values: Partial<HostFile>): string {
  const document: Document = parseDocument(text);
  const { contents } = document;
  if (document.errors.length || !isMap(contents)) return text;
  let at = contents.items.findIndex(({ key }) => isScalar(key) && key.value === 'start');
  for (const [name, value] of Object.entries(values)) {
    const key = document.createNode(name);
    Object.assign(key, { spaceBefore: true, commentBefore: ` ${COMMENTS[name as keyof HostFile]}` });
    if (contents.has(name)) contents.set(name, value);
    else contents.items.splice(++at, 0, document.createPair(key, value));
  }
  return document.toString(STYLE);
}

/** The line of a top-level key, from 1. */
export const lineOfKey = (text: string, key: string): number | undefined =>
  text.split('\n').findIndex((line) => line.startsWith(`${key}:`)) + 1 || undefined;
