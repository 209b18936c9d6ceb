// Redacts reports. A bug may depend on a value's length, letter case or punctuation, so a stand-in keeps all three.
import { Random } from '../traffic/random.ts';
import { readingLimit } from './pasted.ts';

const SECRET_NAME = String.raw`(?![\w-]{0,20}(?:page|next|continuation)[_-]?token|\w{0,40}Error)[\w-]{0,40}(?:passw(?:or)?d|passphrase|pwd|[_-]pass|secret|token|(?:api|access|private)[_ -]?key|(?<!sort|cache|group|primary|foreign)[_-]key|session[_-]?id|signature|(?<=[?&])(?:sig|key(?==[\w-]{16})))(?:[_-](?:key|base|id|hash|confirm\w*))*`;
const PERSON_NAME = String.raw`(?:(?:first|last|full|given|family|sur)[_ -]?name|street|address)`;
const BIRTH = String.raw`(?:date[_ -]?of[_ -]?birth|birth_?(?:date|day)|dob)`;
/** What follows "token:" in a sentence or an error, and a variable. */
const NO_VALUE = String.raw`(?!(?:null|undefined|true|false|none|invalid|incorrect|wrong|malformed|expired|missing|required|is|the|must|not|cannot|should|too)\b|\$)`;
/** As JSON, bash and cmd write it. */
const QUOTE = String.raw`[\\^]{0,3}"`;

const valuesOf = (name: string) =>
  [
    String.raw`\b${name}(?:${QUOTE}|')? ?[:=] ?${QUOTE}${NO_VALUE}((?:[^"\\^\n]|\^(?![\\"]))+)`,
    String.raw`\b${name}["']? ?[:=] ?'${NO_VALUE}([^'\n]+)`,
    String.raw`\b${name} ?= ?${NO_VALUE}([^\s&"'\x60;,^\\]+)`,
    String.raw`\b${name}${QUOTE}: ?(\d+)`,
    String.raw`<${name}>([^<\n]+)`,
  ].map((source) => new RegExp(source, 'gid'));

/** Each pattern's group is what gets replaced. Of two that overlap, the earlier counts. */
const KINDS: [kind: string, patterns: RegExp[]][] = [
  [
    'secret',
    [
      /-----BEGIN [A-Z ]*PRIVATE KEY-----([^]*?)(?:-----END|$)/dg,
      /\beyJ([\w-]{5,}\.[\w-]{5,}\.[\w-]*)/dg,
      /\b(?:sk-(?:proj-|ant-)?|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|tvly-|npm_|AKIA|ASIA|AIza)([\w-]{12,})/dg,
      /\bauthorization["']?: ?["']?(?:(?:bearer|basic|token|digest) +)?(?!\$|(?:bearer|basic|token) )([^\s"'`]+)/dgi,
      /\bBearer +([\w.~+/=-]{12,})/dg,
      /(?<=\bcookie["']?: ?["']?(?:[^\n"']{0,4000}; ?)?|(?: -b|--cookie) \$?["']?(?:[^\n"']{0,4000}; ?)?)[\w.-]+=([^\s;"']+)/dgi,
      /:\/\/([^\s/@:]*:[^\s/]+)@/dg,
      /(?: -u ?|--user[ =])["']?([^\s"':]*:[^\s"']+)/dg,
      ...valuesOf(SECRET_NAME),
      // After "is", a plain word is more likely a verdict on the secret than the secret.
      new RegExp(
        String.raw`(?<!unexpected |invalid )\b${SECRET_NAME}(?:\**:\** *| is +(?=\S*[\d!@#%_]))\x60?${NO_VALUE}([^\s"'\x60]{3,}[^\s"'\x60.,])`,
        'gid',
      ),
      /(?:hooks\.slack\.com\/services|discord\.com\/api\/webhooks)\/([\w/-]+)/dg,
    ],
  ],
  [
    'email address',
    [
      /(?<![\p{L}\p{N}._+-])([\p{L}\p{N}._+-]{1,64}(?:@|%40)(?!example\.(?:com|org|net)\b)[\p{L}\p{N}.-]{1,200})\.(?!(?:test|invalid|example|png|jpe?g|svg|webp|gif)\b)\p{L}{2,}/dgu,
    ],
  ],
  ['card number', [/(?<![\w.-])([3-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?![\w-])/dg]],
  [
    'account number',
    [/\b[A-Z]{2}(\d{2}(?: ?[\dA-Z]{4}){3,7}(?: ?\d{1,3})?)\b/dg, /(?<![\w-])(\d{3}-\d\d-\d{4})(?![\w-])/dg],
  ],
  [
    'phone number',
    [
      /(?<![\w:])\+\d((?:[ ().-]{0,2}\d){8,13})(?![\w:])/dg,
      /(?<![\w.-])(\(\d{3}\) ?\d{3}[ .-]\d{4}|\d{3}[.-]\d{3}[.-]\d{4})(?![\w-])/dg,
      /\b(?:phone|mobile|tel)\w{0,10}["']? ?[:=] ?["']?(\d[\d -]{5,}\d)/dgi,
    ],
  ],
  [
    'IP address',
    [
      /(?<![\w.]|[a-z]\/|(?:version|v|chrome|edge):? )(?!127\.|0\.)((?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d))(?!\w|\.\d)/dgi,
    ],
  ],
  // Only the year goes, so that the date stays one.
  ['year of birth', [new RegExp(String.raw`\b${BIRTH}\W{1,8}(?:\d\d?[./-]\d\d?[./-])?(\d{4})`, 'gid')]],
  [
    'name',
    [
      /(?:(?<![\w/]|(?:GET|POST|PUT|PATCH|DELETE|to) `?)|file:\/\/)(?:\/home|\/Users|[A-Z]:(?:\\\\?|\/)Users)(?:\\\\?|\/)([^\s\\/:"']+(?: [A-Z]\w+(?=[\\/]))?)/dg,
      ...valuesOf(PERSON_NAME),
    ],
  ],
];

const isLuhn = (text: string) =>
  [...text.replace(/\D/g, '')]
    .reverse()
    .reduce((sum, digit, at) => sum + Number(at % 2 ? '0246813579'[Number(digit)] : digit), 0) %
    10 ===
  0;

/** Replaces secrets and personal data. One value always gets one stand-in, in whatever letter case. */
export class Redactor {
  private readonly found = new Map<string, { kind: string; seed: number }>();

  /** How many different values of each kind it has replaced. */
  get counts(): Record<string, number> {
    const counts: Record<string, number> = {};
    for (const { kind } of this.found.values()) counts[kind] = (counts[kind] ?? 0) + 1;
    return counts;
  }

  redact(text: string): string {
    return readingLimit()(() => this.replaceIn(text));
  }

  private replaceIn(text: string): string {
    const spans: { start: number; end: number }[] = [];
    const take = (start: number, end: number) => {
      const isFree = !spans.some((span) => span.start < end && start < span.end);
      if (isFree) spans.push({ start, end });
      return isFree;
    };
    for (const [kind, patterns] of KINDS) {
      for (const match of patterns.flatMap((pattern) => [...text.matchAll(pattern)])) {
        const [value = '', [start, end] = [0, 0]] = [match[1], match.indices?.[1]];
        if ((kind === 'card number' && !isLuhn(value)) || !take(start, end)) continue;
        if (!this.found.has(keyOf(value))) this.found.set(keyOf(value), { kind, seed: this.found.size });
      }
    }
    // A value that its label gave away may occur elsewhere without the label. A plain word is not looked for, since it
    // may be prose.
    for (const value of [...this.found.keys()].filter((each) => each.length >= 6 && /[^a-z ]/.test(each))) {
      // A whole private key is too long for a regular expression.
      const [head, tail] = [value.slice(0, 1000), value.slice(1000)];
      const again = new RegExp(`(?<!\\w)${head.replace(/[^\w]/g, '\\$&')}${tail ? '' : '(?!\\w)'}`, 'gi');
      for (const { index } of text.matchAll(again)) {
        const end = index + value.length;
        if (text.slice(index + head.length, end).toLowerCase() === tail) take(index, end);
      }
    }
    return spans
      .sort((a, b) => b.start - a.start)
      .reduce(
        (all, { start, end }) => all.slice(0, start) + this.standIn(all.slice(start, end)) + all.slice(end),
        text,
      );
  }

  /**
   * A stand-in depends only on the value's shape and its order in the report, so the value cannot be worked out from
   * it.
   */
  private standIn(value: string): string {
    const { kind, seed } = this.found.get(keyOf(value)) ?? {};
    const random = new Random(`stand-in ${seed}`);
    // Moving by a multiple of four years keeps 29 February valid.
    if (kind === 'year of birth') return String(1960 + (Number(value) % 4) + 4 * random.below(10));
    if (kind === 'IP address')
      return value.replace(/\d+/g, (part) => `1${random.below(10)}${random.below(10)}`.slice(0, part.length));
    const draw = () =>
      value.replace(/%[\dA-F]{2}|\\n|[\p{L}\p{N}]/giu, (old) => {
        if (/^[%\\]/.test(old)) return old;
        const pool = /\d/.test(old)
          ? '123456789'
          : /[a-z]/i.test(old)
            ? 'abcdefghijklmnopqrstuvwxyz'
            : 'àéîõüñçø';
        const letter = pool[random.below(pool.length)] ?? '';
        return old === old.toLowerCase() ? letter : letter.toUpperCase();
      });
    for (;;) {
      const made = kind === 'card number' ? value[0] + draw().slice(1) : draw();
      if (kind !== 'card number' || isLuhn(made)) return made;
    }
  }
}

const keyOf = (value: string) => value.toLowerCase().replaceAll('%40', '@');
