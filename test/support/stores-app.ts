// An app that uses every service through its usual driver. `node src/stores.js <verb> [name]` prints JSON.
import { packagesTree } from '../../src/lab/core/tree/packages.ts';
import { treeOf, type Tree } from '../../src/lab/core/tree/tree.ts';

const STORES = `const { MongoClient } = require('mongodb');
const Redis = require('ioredis');
const mysql = require('mysql2/promise');
const nodemailer = require('nodemailer');
const pg = require('pg');

const { env } = process;
const [verb, name] = process.argv.slice(2);

// Each store is opened twice: by the lab's variables, and as by code that fixes its host, port, user and database.
const sqlStore = (open, listDatabases) => async (isFixed) => {
  const { query, close } = await open(isFixed);
  await query('CREATE TABLE IF NOT EXISTS items (name varchar(20))');
  return {
    add: () => query("INSERT INTO items VALUES ('" + name + "')"),
    litter: () => isFixed || query('CREATE DATABASE litter'),
    list: async () => (await query('SELECT name FROM items ORDER BY name')).map((row) => row.name),
    hasLitter: async () => (await query(listDatabases)).flatMap(Object.values).includes('litter'),
    close,
  };
};

const stores = {
  postgres: sqlStore(async (isFixed) => {
    const fixed = { host: 'localhost', port: 5432, user: 'shop-owner', password: 'any', database: 'shop_test' };
    const client = new pg.Client(isFixed ? fixed : env.DATABASE_URL);
    await client.connect();
    return { query: async (sql) => (await client.query(sql)).rows, close: () => client.end() };
  }, 'SELECT datname FROM pg_database'),

  mysql: sqlStore(async (isFixed) => {
    const fixed = { host: 'localhost', user: 'whoever', password: 'any', database: 'shop_test' };
    const client = await mysql.createConnection(isFixed ? fixed : env.MYSQL_URL);
    return { query: async (sql) => (await client.query(sql))[0], close: () => client.end() };
  }, 'SHOW DATABASES'),

  async mongodb(isFixed) {
    const client = await MongoClient.connect(isFixed ? 'mongodb://localhost/shop_test' : env.MONGODB_URL);
    const items = client.db().collection('items');
    return {
      add: () => client.withSession((session) => session.withTransaction(() => items.insertOne({ name }, { session }))),
      litter: () => client.db('litter').collection('items').insertOne({}),
      list: async () => (await items.find().sort('name').toArray()).map((item) => item.name),
      hasLitter: async () => (await client.db().admin().listDatabases()).databases.some((each) => each.name === 'litter'),
      close: () => client.close(),
    };
  },

  async redis(isFixed) {
    const client = new Redis(isFixed ? { db: 3, password: 'any' } : env.REDIS_URL);
    return {
      add: () => client.sadd('items', name),
      litter: () => client.config('SET', 'timeout', 777),
      list: async () => (await client.smembers('items')).sort(),
      hasLitter: async () => (await client.config('GET', 'timeout'))[1] === '777',
      close: () => client.quit(),
    };
  },

  async smtp(isFixed) {
    const fixed = { host: 'localhost', port: 587, auth: { user: 'whoever', pass: 'any' } };
    const transport = nodemailer.createTransport(isFixed ? fixed : env.SMTP_URL);
    const to = isFixed ? 'fixed@example.test' : 'given@example.test';
    const send = (mail) => transport.sendMail({ from: 'Shop <shop@example.test>', ...mail });
    const messages = async () => (await fetch(env.MAILBOX_URL + '/messages')).json();
    return {
      add: () => send({ to, bcc: 'hidden@example.test', subject: name, text: 'Grüße', html: '<a href="/v?t=1">Grüße</a>' }),
      litter: () => send({ to: 'litter@example.test' }),
      list: async () => (await messages()).filter((mail) => mail.to.includes(to)).map((mail) => mail.subject),
      hasLitter: async () => (await messages()).some((mail) => mail.to.includes('litter@example.test')),
      close: () => transport.close(),
    };
  },
};

console.warn = () => {};
(async () => {
  const answers = {};
  for (const [service, open] of Object.entries(stores)) {
    for (const isFixed of [false, true]) {
      const store = await open(isFixed);
      (answers[service] ??= []).push(await store[verb]());
      await store.close();
    }
  }
  console.log(JSON.stringify(/list|has/.test(verb) ? answers : {}));
})();
`;

export const storesApp = async (): Promise<Tree> =>
  new Map([
    ...treeOf({ 'src/stores.js': STORES }),
    ...(await packagesTree(['pg', 'mysql2', 'mongodb', 'ioredis', 'nodemailer'])),
  ]);
