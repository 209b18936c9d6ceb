import type { Service } from './service.ts';

export const redis: Service = {
  variables: ({ host, ports }) => ({
    REDIS_URL: `redis://${host}:${ports.redis}`,
    REDIS_HOST: host,
    REDIS_PORT: String(ports.redis),
  }),

  async setUp({ ports, loopback, shell }) {
    await shell('mkdir state');
    const server = '"$(command -v redis-server || command -v valkey-server)"';
    return `${server} --dir state --save '' --appendonly yes --appendfsync no --bind ${loopback.join(' ')} --port ${ports.redis}`;
  },

  ready: /ready to accept connections/i,
};
