import { formatUsd } from '../../contract/money.ts';
import type { SettingsView } from '../../contract/views.ts';
import { runAction } from '../shell/toasts.tsx';
import { editModel, setKey } from './actions.ts';

/** The chosen models, and the agent chosen for each. The default is the lab's own bash agent. */
export interface ModelSelection {
  models: string[];
  agents: Record<string, string>;
}

interface Props {
  settings: SettingsView;
  /** The agents that can do this work. */
  agents: string[];
  selection: ModelSelection;
  about: string;
  onChange: (change: Partial<ModelSelection>) => void;
}

const AGENT_WORDS: Record<string, string> = { bash: 'Bash agent', pipeline: 'Fix pipeline' };

/** Formats the selection as values of `--model`. */
export const modelArguments = ({ models, agents }: ModelSelection): string[] =>
  models.map((model) =>
    Object.hasOwn(agents, model) && agents[model] !== 'bash' ? `${agents[model]}:${model}` : model,
  );

export function ModelPicker({ settings: { models }, agents, selection, about, onChange }: Props) {
  const chosen = selection.models;
  return (
    <div className="entrants" role="group" aria-label="Models">
      {models.map(({ name, settings: { usd_per_million: price }, keyVariable, keyMissing }) => (
        <div key={name} className="inline">
          <label className="inline wide">
            <input
              type="checkbox"
              checked={chosen.includes(name)}
              onChange={({ target }) =>
                onChange({
                  models: target.checked ? [...chosen, name] : chosen.filter((each) => each !== name),
                })
              }
            />
            <span className="clipped">{name}</span>
          </label>
          {keyMissing && keyVariable ? (
            <button type="button" className="link" onClick={() => runAction(() => setKey(keyVariable))}>
              Its key is missing
            </button>
          ) : (
            <span className="muted">
              {price ? `${formatUsd(price.input)} in, ${formatUsd(price.output)} out` : 'no price'}
            </span>
          )}
          <select
            aria-label={`Agent of ${name}`}
            disabled={!chosen.includes(name)}
            value={selection.agents[name] ?? 'bash'}
            onChange={({ target }) => onChange({ agents: { ...selection.agents, [name]: target.value } })}
          >
            {agents.map((agent) => (
              <option key={agent} value={agent}>
                {AGENT_WORDS[agent] ?? agent}
              </option>
            ))}
          </select>
        </div>
      ))}
      <div className="inline">
        <span className="wide muted">
          {models.length ? `${about} Prices are for a million tokens.` : 'No model has been added yet.'}
        </span>
        <button type="button" className="link" onClick={() => runAction(() => editModel())}>
          Add a model…
        </button>
      </div>
    </div>
  );
}
