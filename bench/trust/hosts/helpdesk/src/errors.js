export class ApiError extends Error {
  constructor(status, code, message, fields) {
    super(message);
    this.status = status;
    this.code = code;
    this.fields = fields;
  }
}

export const invalid = (fields) => new ApiError(422, 'invalid', 'Validation failed', fields);
export const forbidden = (message) => new ApiError(403, 'forbidden', message);
export const notFound = (what) => new ApiError(404, 'not_found', `${what} not found`);
export const conflict = (message) => new ApiError(409, 'conflict', message);
