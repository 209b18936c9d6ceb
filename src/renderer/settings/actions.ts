import { formatUsd } from '../../contract/money.ts';
import type { ModelSettings, PresetName } from '../../contract/settings.ts';
import { bridge, lab } from '../lab/connection.ts';
import { ask, withPath } from '../shell/ask.tsx';
import { showToast } from '../shell/toasts.tsx';

const PRESETS: Record<PresetName, string> = {
  nebius: 'Nebius Token Factory',
  openai: 'OpenAI',
  openrouter: 'OpenRouter',
  ollama: 'Ollama',
  'llama.cpp': 'llama.cpp',
  vllm: 'vLLM',
};

/** Adds a model, or changes the given one. */
export async function editModel(name?: string, existing?: ModelSettings): Promise<void> {
  const number = (label: string, value?: number, placeholder?: string) =>
    ({
      label,
      value: value?.toString(),
      type: 'number',
      narrow: true,
      placeholder,
      optional: !!placeholder,
    }) as const;
  const given = (text: string) => (text ? Number(text) : undefined);
  const prices = existing?.usd_per_million;
  await ask({
    title: name ? `Edit ${name}` : 'Add a model',
    action: 'Save',
    text: 'Prices are in USD for a million tokens. Give 0 for a model that runs on your own machine.',
    fields: {
      called: { label: 'Name', value: name, narrow: true },
      preset: {
        label: 'Provider',
        value: existing && (existing.preset ?? ''),
        options: [...Object.entries(PRESETS), ['', 'Another']],
        narrow: true,
      },
      model: { label: "The provider's id for it", value: existing?.model },
      address: {
        label: 'Address',
        value: existing?.base_url,
        placeholder: "The provider's usual one",
        optional: true,
      },
      input: number('Input price', prices?.input),
      output: number('Output price', prices?.output),
      cached: number('Cached input', prices?.cached_input, 'As input'),
      context: number('Context, tokens', existing?.context_tokens, '32768'),
      reply: number('Reply, tokens', existing?.max_output_tokens, '8192'),
      variable: {
        label: "Key's variable",
        value: existing?.api_key_env,
        placeholder: 'As usual',
        optional: true,
        narrow: true,
      },
    },
    submit: ({ called, preset, model, address, input, output, cached, context, reply, variable }) =>
      lab.saveModel({
        name: called,
        replace: called === name,
        settings: {
          ...existing,
          preset: preset || undefined,
          base_url: address.trim() || undefined,
          model,
          api_key_env: variable.trim() || undefined,
          usd_per_million: {
            ...prices,
            input: given(input),
            output: given(output),
            cached_input: given(cached),
          },
          context_tokens: given(context),
          max_output_tokens: given(reply),
        },
      }),
  });
}

export const removeModel = (name: string): Promise<boolean> =>
  ask({
    title: `Remove ${name}?`,
    action: 'Remove',
    text: 'Its entries stay in the ledger.',
    submit: () => lab.removeModel(name),
  });

export async function testModel(name: string, maxUsd: number): Promise<void> {
  if (
    maxUsd &&
    !(await ask({
      title: `Call ${name} once?`,
      action: 'Call',
      text: `This costs ${formatUsd(maxUsd)} at most.`,
    }))
  )
    return;
  showToast('plain', `Calling ${name} once…`);
  const { ok, usd, reasons } = await lab.testModel(name);
  if (ok)
    showToast('good', `${name} answers, calls tools and reports its usage. The test cost ${formatUsd(usd)}.`);
  else showToast('bad', [`${name} is not ready.`, ...reasons.map(({ message }) => message)].join('\n'));
}

export async function setKey(variable: string): Promise<void> {
  if (!bridge)
    return showToast(
      'warn',
      `In a browser, keys come from the server's environment. Set ${variable}, and run bugwalk serve again.`,
    );
  await ask({
    title: `The key in ${variable}`,
    action: 'Save',
    text: `It is sealed by the system's key store, and sent only to the provider. ${variable} in the environment comes first.`,
    fields: {
      key: {
        label: 'Key',
        type: 'password',
        optional: true,
        hint: 'Leave it empty to forget the stored key.',
      },
    },
    async submit({ key }) {
      if (!(await bridge?.setKey(variable, key.trim() || null)))
        showToast('warn', 'This system has no key store, so the key is kept only until you quit.');
    },
  });
}

export const askToTrustSigner = (): Promise<void> =>
  withPath({ title: 'Choose the signer.pub that they sent you', kind: 'file' }, (file) =>
    ask({
      title: 'Whose key is this?',
      action: 'Trust',
      text: 'Take the key from its owner, not from inside an export. Their exports will then show this name.',
      fields: { name: { label: 'Name' } },
      submit: ({ name }) => lab.trustSigner({ name: name.trim(), file }),
    }),
  );
