export class HttpError extends Error {
  constructor(status, message, field) {
    super(message);
    this.status = status;
    this.field = field;
  }
}

export const badRequest = (message) => new HttpError(400, message);
export const invalid = (field, problem) => new HttpError(400, `${field} ${problem}`, field);
export const notFound = (what) => new HttpError(404, `${what} was not found`);
export const conflict = (message) => new HttpError(409, message);
