import { formatUsd } from '../../contract/money.ts';
import type { SettingsView } from '../../contract/views.ts';
import { runAction } from '../shell/toasts.tsx';
import { Table } from '../ui/Table.tsx';
import { editModel, removeModel, setKey, testModel } from './actions.ts';

export function Models({ models }: Pick<SettingsView, 'models'>) {
  const rows = models.map(({ name, settings, baseUrl, keyVariable, keyMissing, testUsd }) => {
    const price = settings.usd_per_million;
    const button = (label: string, act: () => Promise<unknown>) => (
      <button className="small" aria-label={`${label} ${name}`} onClick={() => runAction(act)}>
        {label}
      </button>
    );
    return [
      <b>{name}</b>,
      <span title={baseUrl}>
        {settings.model} <span className="muted">at {new URL(baseUrl).host}</span>
      </span>,
      price ? `${formatUsd(price.input)} in, ${formatUsd(price.output)} out` : 'no price',
      keyVariable ? (
        <button
          className="link"
          title={keyVariable}
          aria-label={`${keyMissing ? 'Missing' : 'Present'}: the key of ${name}`}
          onClick={() => runAction(() => setKey(keyVariable))}
        >
          {keyMissing ? 'Missing' : 'Present'}
        </button>
      ) : (
        'None'
      ),
      <>
        {button('Test', () => testModel(name, testUsd))}
        {button('Edit', () => editModel(name, settings))}
        {button('Remove', () => removeModel(name))}
      </>,
    ];
  });
  return (
    <section>
      <div className="inline">
        <h2 className="wide">Models</h2>
        <button className="small" onClick={() => runAction(() => editModel())}>
          Add a model…
        </button>
      </div>
      {rows.length ? (
        <Table
          label="Models"
          columns={['Name', 'Model', 'A million tokens', 'Key', '_Actions']}
          rows={rows}
        />
      ) : (
        <p className="muted">
          None yet. Only a race needs one: any OpenAI-compatible address will do, a local one too.
        </p>
      )}
    </section>
  );
}
