// Zod tries `new Function` when it builds its first schema, which the content security policy forbids. This module
// turns that off, so it must be imported first.
import { z } from 'zod';

z.config({ jitless: true });
