import { createServer } from 'node:http';
import { createApp } from './app.js';
import { openDatabase } from './database.js';
import { seed } from './seed.js';

const port = Number(process.env.PORT ?? 3000);
const db = await openDatabase(process.env.DATA_DIR ?? 'data', seed);
const server = createServer(createApp(db));

server.listen(port, '127.0.0.1', () => {
  console.log(`Task Report is running at http://127.0.0.1:${server.address().port}`);
});

async function shutDown() {
  server.close();
  await db.idle();
  process.exit(0);
}

process.once('SIGINT', shutDown);
process.once('SIGTERM', shutDown);
