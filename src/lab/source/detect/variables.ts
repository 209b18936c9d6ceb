// The variables that the app's code reads, and harmless values for them.
import type { Tree } from '../../core/index.ts';
import { cachedPerTree, captures, CODE_FILE, fileText, pathsIn, unique } from './files.ts';

const READS_ENV = /\benv\b|environ|getenv|BaseSettings|ConfigService|decouple/i;
const UPPER_NAME = /\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|SECRET)\b/g;
/** A field of a pydantic settings class is read from the variable of its name, in any case. */
const SETTINGS_FIELD = /^ {4}([a-z]\w*) *:/gm;

/**
 * Names that may be variables: every upper-case name in a file that reads the environment. Schemas such as Joi's
 * and @fastify/env's read them with no `process.env.NAME`.
 */
export const variableNames = cachedPerTree((tree: Tree): string[] =>
  unique(
    pathsIn(tree, '.')
      .filter((path) => CODE_FILE.test(path) || path.endsWith('.prisma'))
      .map((path) => fileText(tree, path))
      .filter((text) => READS_ENV.test(text))
      .flatMap((text) => [
        ...captures(text, UPPER_NAME),
        ...(text.includes('BaseSettings') ? captures(text, SETTINGS_FIELD) : []).map((name) =>
          name.toUpperCase(),
        ),
      ]),
  ),
);

/** 64 hexadecimal digits are also valid as a key of 32 bytes. */
const HEX_KEY = '0123456789abcdef'.repeat(4);
const NOT_A_SECRET = 'not-a-secret-only-for-test-copies-0123456789';

/** No name under `.invalid` resolves (RFC 2606). */
const STAND_INS: [RegExp, string][] = [
  [/(ENCRYPTION|CIPHER|AES)_KEY$/, HEX_KEY],
  [/SECRET|SALT$|_KEY$|TOKEN$/, NOT_A_SECRET],
  [/PASS(WORD)?$/, 'Test-copy-password-1'],
  [/(^|_)(APP|BASE|SITE|PUBLIC|SERVER|BACKEND|FRONTEND|CLIENT|AUTH|NEXTAUTH)_URL$|ORIGINS?$/, '$BASE_URL'],
  [/DSN$/, 'https://key@service.invalid/1'],
  [/(URL|URI|ENDPOINT)$/, 'https://service.invalid'],
  [/(HOST|HOSTNAME|DOMAIN)$/, 'localhost'],
  [/EMAIL$|_FROM$|SENDER$|ADDRESS$/, 'app@example.com'],
  [/EXPIR(ES|Y|ATION)(_IN)?$|LIFETIME$/, '1h'],
  [/ROUNDS$/, '4'],
  [/(PORT|MAX|LIMIT|SIZE|TTL|TIMEOUT|MS|SECONDS|MINUTES|DAYS|COUNT)$/, '1000'],
  [/ENABLED?|DISABLED?|DEBUG|^(USE|IS)_/, 'false'],
  [/(DIR|PATH|FOLDER)$/, '$DATA_DIR'],
];

/** A value of the kind that the name suggests. It never points outside the copy. */
export const standInFor = (name: string): string =>
  STAND_INS.find(([pattern]) => pattern.test(name.toUpperCase()))?.[1] ?? 'test';
