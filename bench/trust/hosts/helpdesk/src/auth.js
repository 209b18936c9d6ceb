import { db } from './db.js';
import { ApiError, forbidden } from './errors.js';

export const ROLES = ['customer', 'agent', 'admin'];

const hasRole = (user, role) => ROLES.indexOf(user.role) >= ROLES.indexOf(role);
export const isStaff = (user) => hasRole(user, 'agent');

export function authenticate(header = '') {
  const token = /^Bearer (\S+)$/i.exec(header)?.[1];
  const user = db.users.all().find((row) => row.active && row.token === token);
  if (!user) throw new ApiError(401, 'unauthorized', 'A valid API token is required');
  return user;
}

export function requireRole(user, role) {
  if (!hasRole(user, role)) throw forbidden(`This needs the ${role} role`);
}

export function requireOwner(user, ownerId) {
  if (user.id !== ownerId && user.role !== 'admin') {
    throw forbidden('Only the owner or an admin can do this');
  }
}
