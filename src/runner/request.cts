import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunRequest } from './protocol.cts';

export const runRequest = JSON.parse(readFileSync(join(__dirname, 'run.json'), 'utf8')) as RunRequest;
