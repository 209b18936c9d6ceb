// Repairs of the build, the migrations, the start and the suites.
import type { Suite } from '../../../../contract/host.ts';
import { suiteKey } from '../adjustments.ts';
import { captures, unique } from '../files.ts';
import { shellQuoted } from '../shell.ts';
import { asGuesses, repairIf, type HostRepair, type RepairRule, type Symptoms } from './repair.ts';

const LACKS_BUILD =
  /(Cannot find (module|package)|ENOENT|Failed to resolve).*\b(dist|build|lib|out)\/|Failed to resolve entry for package|Could not find a production build|Missing staticfiles manifest/;
const LACKS_TABLE = /no such table|relation \\?"[\w.]+\\?" does not exist|Table '[\w.]+' doesn't exist/i;

const buildScript: RepairRule = ({ output, stage }) =>
  repairIf(stage !== 'install' && LACKS_BUILD.test(output), 'builds the app', { build: true });

/** Only the install has a network. */
const buildDownloads: RepairRule = ({ output, stage }) => {
  if (stage !== 'build') return [];
  const fonts = unique(captures(output, /(https:\/\/fonts\.googleapis\.com\/css2\?[^\s`'"]+\w)/g));
  const styles = JSON.stringify(Object.fromEntries(fonts.map((url) => [url, '/* No web font. */'])));
  return [
    ...repairIf(
      /\bschema-engine\b/.test(output),
      'keeps Prisma from downloading an engine that its client does not need',
      {
        beforeBuild: ['export PRISMA_SCHEMA_ENGINE_BINARY="$(command -v sh)"'],
      },
    ),
    ...repairIf(fonts.length, "builds without Google's fonts", {
      beforeBuild: [
        `echo ${shellQuoted(styles)} > "$TMPDIR/fonts.json"`,
        'export NEXT_FONT_GOOGLE_MOCKED_RESPONSES="$TMPDIR/fonts.json"',
      ],
    }),
  ];
};

/** The candidates after the current one. For `migrate` and `seed`, the last candidate is to have no such command. */
function nextCandidates(
  { detected, adjustments }: Symptoms,
  key: 'start' | 'migrate' | 'seed',
): HostRepair[] {
  const count = detected.candidates[key];
  const indexes = Array.from({ length: key === 'start' ? count : count + 1 }, (_, index) => index);
  return asGuesses(
    indexes
      .filter((index) => index > (adjustments[key] ?? 0))
      .flatMap((index) =>
        repairIf(true, index < count ? `has another \`${key}\`` : `has no \`${key}\``, { [key]: index }),
      ),
  );
}

const missingTables: RepairRule = (symptoms) => {
  const { stage, output, detected } = symptoms;
  if (!LACKS_TABLE.test(output) || stage === 'migrate') return [];
  const inTests = stage === 'suite' || stage === 'done';
  return [
    ...repairIf(inTests && detected.draft.migrate, 'also migrates under NODE_ENV=test', {
      migrateForTests: true,
    }),
    ...(stage === 'done' && !symptoms.poor ? [] : nextCandidates(symptoms, 'migrate').slice(0, -1)),
  ];
};

const NO_INTERNET = /ENOTFOUND|EAI_AGAIN|ENETUNREACH|https:\/\/\S+.*fetch failed/;

/** The suite that passed no test, with its key in the adjustments. */
function failedSuite({ detected: { draft }, suite }: Symptoms): (Suite & { key: string }) | undefined {
  const found = [draft.suite].flat()[suite ?? -1];
  return found && { ...found, key: suiteKey(found.dir ?? draft.dir ?? '.', found.command) };
}

/** When CI is set, some tools treat a warning, or a font that they cannot download, as an error. */
const outsideCi: RepairRule = (symptoms) => {
  const key = failedSuite(symptoms)?.key;
  if (!NO_INTERNET.test(symptoms.output) && !symptoms.output.includes('process.env.CI = true')) return [];
  return [
    ...repairIf(symptoms.stage === 'build', 'builds with CI unset', { beforeBuild: ['unset CI'] }),
    ...(key ? repairIf(true, 'runs that suite with CI unset', { outsideCi: [key] }) : []),
  ];
};

const suites: RepairRule = (symptoms) => {
  const { stage, output, timedOut } = symptoms;
  if (stage !== 'suite' && stage !== 'done') return [];
  const runner = failedSuite(symptoms)?.runner;
  return [
    ...repairIf(
      /ECONNREFUSED|Connection refused/.test(output) ||
        (output.includes('fetch failed') && !NO_INTERNET.test(output)),
      'lets the suites use the running app',
      {
        suitesMayNeedApp: true,
      },
    ),
    ...repairIf(
      /MongoMemory\w+|fastdl\.mongodb\.org/.test(output),
      "gives mongodb-memory-server this machine's mongod",
      {
        services: ['mongodb'],
        beforeSuite: [
          'export MONGOMS_SYSTEM_BINARY="$(command -v mongod)" MONGOMS_SYSTEM_BINARY_VERSION_CHECK=false',
        ],
      },
    ),
    ...repairIf(timedOut && runner !== 'playwright', 'gives a suite 30 minutes', {
      limits: { suite_seconds: 1800 },
    }),
  ];
};

const otherCandidates: RepairRule = (symptoms) => {
  const { stage, detected, poor, output } = symptoms;
  if (stage === 'migrate' || stage === 'seed') return nextCandidates(symptoms, stage);
  if (stage === 'build' || stage === 'start') return nextCandidates(symptoms, 'start');
  if (stage !== 'suite' && !poor) return [];
  const all = [detected.draft.suite ?? []].flat();
  const failed = failedSuite(symptoms);
  // Many suites create their own schema and data, and expect an empty database.
  return [
    ...(failed?.runner === 'playwright' ? [] : nextCandidates(symptoms, 'seed').slice(-1)),
    ...(/already exists/.test(output) ? nextCandidates(symptoms, 'migrate').slice(-1) : []),
    ...repairIf(
      failed && all.length > 1,
      `leaves out the suite "${failed?.name}", which passed no test in its try`,
      {
        withoutSuites: failed ? [failed.key] : [],
      },
    ),
  ];
};

export const COMMAND_RULES = [buildScript, buildDownloads, outsideCi, missingTables, suites];
export const COMMAND_GUESSES = [otherCandidates];
