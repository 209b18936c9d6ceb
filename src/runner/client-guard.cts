// What the shim of a database's command-line client runs, in a local copy that shares the machine's network.
// It takes the service and the client's arguments, and prints shell code that points them at the copy's own server.
import { route } from './network-guard.cts';

type Part = 'host' | 'port' | 'socket' | 'protocol';
type Address = Partial<Record<Part, string>>;

interface Client {
  /** Where the client connects if its arguments do not say. */
  usual: Address;
  options: Record<string, Part>;
  /** The schemes of its URLs. */
  scheme?: RegExp;
  /** A group of flags that ends in one of `options`, as `-qh`. */
  group?: RegExp;
}

/** An argument, or one that holds an address and can be written with another. */
type Argument = string | ((host: string, port: string) => string);

const { env } = process;
const LONG = { '--host': 'host', '--port': 'port' } as const;

const CLIENTS: Record<string, Client> = {
  postgres: {
    usual: { host: env.PGHOSTADDR || env.PGHOST, port: env.PGPORT || '5432' },
    options: { ...LONG, '-h': 'host', '-p': 'port' },
    scheme: /^postgres(ql)?$/,
    group: /^(-[1AXaeqtwx]+)(h|p\d*)$/,
  },
  mysql: {
    usual: { host: env.MYSQL_HOST, port: env.MYSQL_TCP_PORT || '3306' },
    options: {
      ...LONG,
      '-h': 'host',
      '-P': 'port',
      '-S': 'socket',
      '--socket': 'socket',
      '--protocol': 'protocol',
    },
    group: /^(-[ABNfnrstv]+)(h|P\d*)$/,
  },
  mongodb: { usual: { port: '27017' }, options: { ...LONG, '-h': 'host' }, scheme: /^mongodb(\+srv)?$/ },
  redis: {
    usual: { port: '6379' },
    options: { '-h': 'host', '-p': 'port', '-s': 'socket' },
    scheme: /^(redis|valkey)s?$/,
  },
};

const URL_ARGUMENT = /^((?:--[\w-]+=|-d)?([a-z+]+):\/\/(?:[^/?]*@)?)([^/?]*)([^?]*)(?:\?(.*))?$/s;
const SETTING = /(\w+)\s*=\s*('(?:\\.|[^'\\])*'|[^\s']+)/g;
const MONGO_ADDRESS = /^([\w.-]+:\d+(\/[\w-]*)?|(localhost|127\.0\.0\.1)\/[\w-]+)$/;
/** MySQL's clients take these only before all others. */
const LEADING = /^--(no-defaults|defaults-|login-path)/;

/** Reads `host`, `host:port` or `[::1]:port`. */
function hostAndPort(text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]*))(?::(\d+))?$/.exec(text) ?? [];
  const host = bracketed ?? plain ?? text;
  return { ...(host && { host }), ...(port && { port }) };
}

/** Takes out of the arguments all that says where to connect. */
function parse(service: string, client: Client, given: string[]): { address: Address; rest: Argument[] } {
  const options: Address = {};
  const inline: Address = {};
  const rest: Argument[] = [];

  function takeSetting(name: string, value: string): boolean {
    if (!/^(host|hostaddr|port)$/.test(name)) return false;
    inline[name === 'port' ? 'port' : 'host'] = value;
    return true;
  }

  function fromUrl(argument: string): Argument | undefined {
    const [, start, scheme = '', server = '', path, query] = URL_ARGUMENT.exec(argument) ?? [];
    if (!client.scheme?.test(scheme)) return undefined;
    Object.assign(inline, hostAndPort(decodeURIComponent(server)));
    const kept = (query?.split('&') ?? []).filter((setting) => {
      const [name = '', value = ''] = setting.split('=');
      return !takeSetting(name, decodeURIComponent(value));
    });
    return (host, port) =>
      `${start}${host.includes(':') ? `[${host}]` : host}:${port}${path}${kept.length ? `?${kept.join('&')}` : ''}`;
  }

  /** PostgreSQL's `host=localhost dbname=app`. */
  function fromSettings(argument: string): Argument | undefined {
    const [, start, settings = ''] = /^(--dbname=|--maintenance-db=|-d)?(.*)$/s.exec(argument) ?? [];
    if (!settings.includes('=') || settings.replace(SETTING, '').trim()) return undefined;
    const kept = settings.replace(SETTING, (whole, name: string, value: string) =>
      takeSetting(name, value.replaceAll("'", '')) ? '' : whole,
    );
    return kept === settings ? undefined : (host, port) => `${start ?? ''}${kept} host=${host} port=${port}`;
  }

  const left = given.flatMap((argument) => {
    const [, flags, last] = client.group?.exec(argument) ?? [];
    return flags ? [flags, `-${last}`] : argument;
  });
  for (let argument = left.shift(); argument !== undefined; argument = left.shift()) {
    const [, name = '', attached] = /^(--[\w-]+|-\w)(?:=?(.+))?$/s.exec(argument) ?? [];
    const part = service === 'redis' && attached ? undefined : client.options[name];
    const value = part && (attached ?? left.shift());
    if (part && value !== undefined) {
      const isMongoHost = service === 'mongodb' && part === 'host';
      Object.assign(options, isMongoHost ? hostAndPort(value.replace(/^[\w-]+\//, '')) : { [part]: value });
      continue;
    }
    const isVariable = /^(-v|--set|--variable)$/.test(String(rest.at(-1)));
    rest.push(
      fromUrl(service === 'mongodb' && MONGO_ADDRESS.test(argument) ? `mongodb://${argument}` : argument) ??
        (service === 'postgres' && !isVariable ? fromSettings(argument) : undefined) ??
        argument,
    );
  }
  return { address: { ...client.usual, ...options, ...inline }, rest };
}

/** The arguments to run the client with. Throws if they name a server that is not the copy's. */
function routed(service: string, given: string[]): string[] {
  const client = CLIENTS[service];
  if (!client) throw new Error(`${service} has no clients.`);
  if (given.length === 1 && /^(--version|--help|-V|-\?)$/.test(given[0] ?? '')) return given;
  if (service === 'mongodb' && given.includes('--nodb')) return given;

  const { address, rest } = parse(service, client, given);
  const isFolder = address.host?.startsWith('/');
  const socket = isFolder ? `${address.host}/.s.PGSQL.${address.port}` : address.socket;
  const mayUseTcp =
    service === 'mysql' && (address.protocol ?? (address.host ?? 'localhost') !== 'localhost');
  if (socket && !mayUseTcp && route({ path: socket })) return given;

  // Any other socket stands for the server on this machine.
  const own = route({ host: isFolder ? undefined : address.host, port: address.port });
  if (!own?.host) {
    throw new Error(
      `Connection refused: ${address.host ?? 'localhost'}:${address.port} (Bugwalk lets a copy reach only its own servers). ` +
        `For one of its own, list ${service} under \`services\` in the host file and use its standard port.`,
    );
  }
  const [host, port] = [own.host, String(own.port)];
  const written = rest.map((each) => (typeof each === 'string' ? each : each(host, port)));
  // MongoDB's clients refuse a URL beside these options.
  if (service === 'mongodb' && rest.some((each) => typeof each !== 'string')) return written;
  return [
    ...written.filter((each) => LEADING.test(each)),
    ...(service === 'redis' ? ['-h', host, '-p', port] : [`--host=${host}`, `--port=${port}`]),
    ...(service === 'mysql' ? ['--protocol=TCP'] : []),
    ...written.filter((each) => !LEADING.test(each)),
  ];
}

try {
  const [service = '', ...given] = process.argv.slice(2);
  const words = routed(service, given).map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
  console.log(`unset PGHOSTADDR; set -- ${words.join(' ')}`);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
