import { chmod, readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isMap, isScalar, parseDocument, type Document } from 'yaml';
import { DEFAULT_CONTEXT_TOKENS, LIKE_A_KEY, ModelSettings, Settings } from '../../../contract/settings.ts';
import { inFolder, withLease } from '../os/lease.ts';
import type { Store } from '../store/store.ts';
import { decodeText } from '../util/decode.ts';
import { codeOf, InputError, messageOf } from '../util/errors.ts';
import { writeAtomic } from '../util/files.ts';
import { parseUsersYaml } from '../util/yaml.ts';

export const settingsFile = ({ dir }: Pick<Store, 'dir'>): string => join(dir, 'settings.yaml');

/** Reads the settings file. A missing or blank file counts as empty settings. */
async function readSettingsBytes(file: string): Promise<Buffer> {
  const bytes = await readFile(file).catch((error) => {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw new InputError(`${file} cannot be read (${messageOf(error)}). Make it a file that you can read.`);
  });
  const text = decodeText(bytes);
  return /^\s*[^#\s]/m.test(text) ? bytes : Buffer.from(`${text.trim()}\nversion: 1\n`.trimStart());
}

function parseSettings(bytes: Buffer, file: string): Settings {
  try {
    return parseUsersYaml(bytes, file, Settings);
  } catch (error) {
    // A fault quotes what it found, which may be a key that was pasted in the wrong place.
    const hide = (part: string) => part.replace(/[^\s`"]+/g, (word) => (LIKE_A_KEY.test(word) ? '…' : word));
    throw new InputError(messageOf(error).split(file).map(hide).join(file));
  }
}

export const readSettings = async (store: Pick<Store, 'dir'>): Promise<Settings> =>
  parseSettings(await readSettingsBytes(settingsFile(store)), settingsFile(store));

/** Adds a model to the settings file, keeping the file's comments and order. */
export async function addModel(
  store: Store,
  name: string,
  model: ModelSettings,
  signal: AbortSignal,
  replace = false,
): Promise<void> {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,39}$/u.test(name)) {
    throw new InputError(
      "A model's name may hold only letters, digits, dots, dashes and underscores, 40 at most.",
    );
  }
  const [fault] = ModelSettings.safeParse(model).error?.issues ?? [];
  if (fault) throw new InputError(`\`${fault.path.join('.') || name}\` ${fault.message}.`);
  const { max_output_tokens: output = 0, context_tokens: context = DEFAULT_CONTEXT_TOKENS } = model;
  if (output >= context) {
    throw new InputError(
      `A reply of ${output} tokens leaves no room for a prompt in a context of ${context}. ` +
        'Lower the first or raise the second.',
    );
  }

  await editSettings(store, signal, (document, settings) => {
    if (!replace && Object.hasOwn(settings.models, name)) {
      throw new InputError(
        `${settingsFile(store)} already has a model named ${name}. Edit it there, or choose another name.`,
      );
    }
    const models = document.get('models', true);
    if (!isMap(models) || !models.items.length) {
      const block = document.createNode({});
      if (isScalar(models) || isMap(models)) block.commentBefore = models.comment ?? models.commentBefore;
      document.set('models', block);
    }
    const prices = document.createNode(model.usd_per_million, { flow: true });
    document.setIn(['models', name], document.createNode({ ...model, usd_per_million: prices }));
  });
}

/** Sets one value. Null removes the key. */
export const setSetting = (store: Store, path: string[], value: string | number | null): Promise<void> =>
  editSettings(store, new AbortController().signal, (document) =>
    value === null ? void document.deleteIn(path) : document.setIn(path, value),
  );

async function editSettings(
  store: Store,
  signal: AbortSignal,
  change: (document: Document, settings: Settings) => void,
): Promise<void> {
  // The file may be a link into the user's dotfiles.
  const file = await realpath(settingsFile(store)).catch(() => settingsFile(store));
  await withLease([inFolder(dirname(file), 'settings')], signal, async () => {
    const bytes = await readSettingsBytes(file);
    const document = parseDocument(decodeText(bytes));
    change(document, parseSettings(bytes, file));
    const text = document.toString({ lineWidth: 0 });
    parseSettings(Buffer.from(text), file);
    const before = await stat(file).catch(() => undefined);
    await writeAtomic(file, text);
    if (before) await chmod(file, before.mode);
  });
}
