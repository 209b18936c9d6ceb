// Repairs of services and variables.
import { SERVICE_TITLES, type ServiceName } from '../../../../contract/services.ts';
import { someOf } from '../../../core/index.ts';
import type { Variables } from '../evidence/types.ts';
import { captures, unique } from '../files.ts';
import { standInFor, variableNames } from '../variables.ts';
import { asGuesses, repairIf, type RepairRule, type Symptoms } from './repair.ts';

const REFUSED = /ECONNREFUSED|refused|Can't (connect|reach)|looks for/i;
const DEFAULT_PORTS: Record<ServiceName, RegExp> = {
  postgres: /\b5432\b/,
  mysql: /\b3306\b|MySQL server/,
  mongodb: /\b27017\b/,
  redis: /\b6379\b/,
  smtp: /(:|port )(25|587|1025|2525)\b/,
};

const services: RepairRule = ({ output, stage, detected }) => {
  const refusals = stage === 'install' ? [] : output.split('\n').filter((line) => REFUSED.test(line));
  const absent = (Object.keys(DEFAULT_PORTS) as ServiceName[]).filter(
    (name) =>
      ![detected.draft.services].flat().includes(name) &&
      refusals.some((line) => DEFAULT_PORTS[name].test(line)),
  );
  return repairIf(
    absent.length,
    `gives each copy ${absent.map((name) => SERVICE_TITLES[name]).join(' and ')}`,
    {
      services: absent,
    },
  );
};

const databases: RepairRule = ({ output }) => {
  const named = (pattern: RegExp) => unique(captures(output, pattern));
  const missing = named(
    /(?:database \\?["`](?=[\w-]+\\?["`] does not exist)|Unknown database \\?')(\w[\w-]{0,62})/gi,
  );
  const users = named(/role \\?"(\w[\w-]{0,62})\\?" does not exist/g);
  const made = [...missing.map((name) => `the database ${name}`), ...users.map((name) => `the user ${name}`)];
  return repairIf(made.length, `makes ${made.join(' and ')}`, { databases: missing, databaseUsers: users });
};

const VARIABLE_ERROR =
  /required|missing|not (set|found|defined|provided|configured)|undefined|must\b|should be|invalid|expected|at least|KeyError|please (set|define|provide|add)|set the/i;
const CODE_FRAME = /^\s*>?\s*\d+ ?\|/;

/** The variables named on or near an error line. Validators print a name, and then its fault on a later line. */
function variablesInErrors({ output, tree, detected }: Symptoms): string[] {
  const lines = output.split('\n').filter((line) => !CODE_FRAME.test(line));
  const near = lines.filter((_, index) =>
    lines.slice(Math.max(0, index - 1), index + 3).some((line) => VARIABLE_ERROR.test(line)),
  );
  const words = unique(captures(near.join('\n'), /\b([A-Za-z]\w*_\w+|[A-Z]{4,})\b/g));
  const isPydantic = /validation errors? for/.test(output);
  const known = new Set([...variableNames(tree), ...detected.leftOut]);
  return unique(
    words
      .map((word) => (isPydantic ? word.toUpperCase() : word))
      // An app may drop a prefix, such as VITE_APP_, before it validates.
      .flatMap((word) => [
        ...(known.has(word) ? [word] : []),
        ...detected.leftOut.filter((name) => word.includes('_') && name.endsWith(`_${word}`)),
      ]),
  );
}

function valueFor({ detected: { draft } }: Symptoms, name: string): string {
  const isSqlite = /^(SQLALCHEMY_)?(DATABASE|DB)_UR[LI]$/.test(name) && !draft.services;
  if (!isSqlite) return standInFor(name);
  return `${draft.env?.PYTHONPATH ? 'sqlite:///' : 'file:'}$DATA_DIR/app.db`;
}

const standIns = (symptoms: Symptoms, names: string[]): Variables =>
  Object.fromEntries(names.map((name) => [name, valueFor(symptoms, name)]));

/** The variables that the lab and its services set. */
const SET_BY_LAB = /^(PORT|BASE_URL|DATA_DIR|REPORT_FILE|NODE_\w+|ERR_\w+|PG\w+)$/;

const variables: RepairRule = (symptoms) => {
  const { stage, detected, output } = symptoms;
  if (stage === 'done' && !symptoms.poor) return [];
  const names = variablesInErrors(symptoms);
  const isSet = (name: string) =>
    name in (detected.draft.env ?? {}) ||
    (!!detected.draft.services && /^(DATABASE_URL$|MYSQL_|MONGODB_|REDIS_|SMTP_)/.test(name));
  // A secret that is set may still be too short.
  const wanted = names.filter(
    (name) => !SET_BY_LAB.test(name) && (!isSet(name) || /SECRET|_KEY$/.test(name)),
  );
  const inTests = stage === 'suite' || stage === 'done';
  return [
    ...repairIf(/\.env'?(: not found| file)|ENOENT.*\.env'/i.test(output), 'makes an empty .env', {
      install: ['env-file'],
    }),
    ...repairIf(
      names.includes('NODE_ENV'),
      'sets NODE_ENV',
      inTests ? { suiteEnv: { NODE_ENV: 'test' } } : { runEnv: { NODE_ENV: 'development' } },
    ),
    ...repairIf(wanted.length, `gives ${someOf(wanted, 6)} a stand-in value`, {
      env: standIns(symptoms, wanted),
    }),
  ];
};

/** A client of an external service often fails without its key, and does not name the variable. */
const allVariables: RepairRule = (symptoms) => {
  const { stage, detected, output } = symptoms;
  const names = detected.leftOut;
  const applies =
    stage !== 'install' &&
    stage !== 'done' &&
    names.length &&
    /key|secret|token|client_?id|url|undefined/i.test(output);
  return asGuesses(
    repairIf(applies, `gives ${someOf(names, 6)} a stand-in value`, { env: standIns(symptoms, names) }),
  );
};

/** Tests are often written for the code's defaults, and the examples for a running app. */
const defaultsForTests: RepairRule = ({ stage, failed, detected: { draft, optional } }) => {
  const suites = [draft.suite ?? []].flat();
  const names = optional.filter((name) => !suites.some(({ env = {} }) => name in env));
  return asGuesses(
    repairIf(stage === 'done' && failed && names.length, `leaves ${someOf(names, 6)} unset for the tests`, {
      beforeSuite: [`unset ${names.join(' ')}`],
    }),
  );
};

export const SETTING_RULES = [services, databases, variables];
export const SETTING_GUESSES = [allVariables, defaultsForTests];
