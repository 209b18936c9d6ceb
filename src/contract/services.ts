/** The servers that the lab can give a copy. */
export const SERVICES = ['postgres', 'mysql', 'mongodb', 'redis', 'smtp'] as const;
export type ServiceName = (typeof SERVICES)[number];
