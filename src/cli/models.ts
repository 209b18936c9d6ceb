import { Option } from 'commander';
import { PresetName } from '../contract/settings.ts';
import { HOW_TO_ADD, InputError, listModels, saveModel, testConnection } from '../lab/api/index.ts';
import { command, dollars, forwardJsonOption, inLab, wholeNumber } from './command.ts';
import { displayPath, dollarText, reasonLines, table } from './output.ts';

interface AddOptions {
  preset?: PresetName;
  baseUrl?: string;
  model: string;
  apiKeyEnv?: string;
  input: number;
  output: number;
  cachedInput?: number;
  contextTokens?: number;
  maxOutputTokens?: number;
}

const tokens = (min: number) => wholeNumber(min, 100_000_000);

const add = command('add', 'add a model to settings.yaml')
  .argument('<name>', 'what to call it')
  .addOption(
    new Option('--preset <preset>', "fills in a provider's address and key variable").choices(
      PresetName.options,
    ),
  )
  .option('--base-url <url>', 'an OpenAI-compatible address, such as http://127.0.0.1:8080/v1')
  .requiredOption('--model <id>', "the provider's id for the model")
  .option('--api-key-env <variable>', 'the name of the environment variable that holds the key')
  .requiredOption('--input <usd>', 'the price of a million input tokens; 0 for a local model', dollars)
  .requiredOption('--output <usd>', 'the price of a million output tokens; 0 for a local model', dollars)
  .option('--cached-input <usd>', 'the price of a million cached input tokens (default: as input)', dollars)
  .option('--context-tokens <n>', "the model's context, as the server runs it (default: 32768)", tokens(512))
  .option(
    '--max-output-tokens <n>',
    'the limit on a reply (default: 8192, or a quarter of the context)',
    tokens(1),
  )
  .action(
    inLab(async ({ lab, signal }, name: string, options: AddOptions) => {
      if (!options.preset && !options.baseUrl)
        throw new InputError(`Give --base-url, or --preset with one of ${PresetName.options.join(', ')}.`);
      const settings = {
        preset: options.preset,
        base_url: options.baseUrl,
        model: options.model,
        api_key_env: options.apiKeyEnv,
        usd_per_million: { input: options.input, output: options.output, cached_input: options.cachedInput },
        context_tokens: options.contextTokens,
        max_output_tokens: options.maxOutputTokens,
      };
      const { file, model } = await saveModel(lab, name, settings, { signal });
      const lines = [
        `Added ${name} to ${displayPath(file)}.`,
        model.keyMissing && `Its key comes from ${model.keyVariable}, which is not set yet.`,
        options.preset === 'ollama' &&
          `Ollama cuts a long prompt without saying so: start it with OLLAMA_CONTEXT_LENGTH=${model.contextTokens}.`,
        `Next: bugwalk models test ${name}`,
      ];
      return { json: { file, model }, text: lines.filter(Boolean).join('\n') };
    }),
  );

const test = command('test', 'call a model once, and say what would keep an agent from using it')
  .argument('<name>', 'its name in settings.yaml')
  .action(
    inLab(async ({ lab, run }, name: string) => {
      const result = await testConnection(lab, name, run);
      const text = result.ok
        ? `${name} answers, calls tools and reports its usage. The test cost ${dollarText(result.usd)}.`
        : [`${name} is not ready.`, ...reasonLines(result.reasons)].join('\n');
      return { json: result, text, exitCode: result.ok ? 0 : 3 };
    }),
  );

export const modelsCommand = command('models', 'list, add and test the models that agents use')
  .addCommand(add)
  .addCommand(test)
  .hook('preAction', forwardJsonOption)
  .action(
    inLab(async ({ lab }) => {
      const { file, usdPerDay, models } = await listModels(lab);
      const rows = models.map(({ name, model, baseUrl, usdPerMillion: price, keyVariable, keyMissing }) => [
        ...[name, model, baseUrl],
        price ? `${dollarText(price.input)} in, ${dollarText(price.output)} out` : 'no price',
        keyMissing ? `${keyVariable} (not set)` : (keyVariable ?? 'none'),
      ]);
      const lines = models.length
        ? [
            table([['name', 'model', 'address', 'a million tokens', 'key'], ...rows]),
            '',
            `From ${displayPath(file)}.`,
          ]
        : [
            `No model has been added to ${displayPath(file)}. Add one, with its prices for a million tokens:`,
            `  ${HOW_TO_ADD}`,
            `The presets are ${PresetName.options.join(', ')}. For another provider, give --base-url.`,
          ];
      if (usdPerDay !== null) lines.push(`The cap for a day is ${dollarText(usdPerDay)}.`);
      return { json: { file, usdPerDay, models }, text: lines.join('\n') };
    }),
  );
