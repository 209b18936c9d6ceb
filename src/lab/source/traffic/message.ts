import type { HttpMessage } from '../../../contract/observations.ts';

/** A request or a reply from a traffic file, in the form that the recorders give. */
export const httpMessage = (headers: HttpMessage['headers'], body: Buffer): HttpMessage => ({
  headers,
  body: body.toString('base64'),
  bytes: body.length,
});
