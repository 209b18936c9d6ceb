/** The servers that the lab can give a copy. */
export const SERVICES = ['postgres', 'mysql', 'mongodb', 'redis', 'smtp'] as const;
export type ServiceName = (typeof SERVICES)[number];

export const SERVICE_TITLES: Record<ServiceName, string> = {
  postgres: 'PostgreSQL',
  mysql: 'MySQL or MariaDB',
  mongodb: 'MongoDB',
  redis: 'Redis or Valkey',
  smtp: 'the mail sink',
};

/** The services' ports when a copy has its own network. `mailbox` is the mail sink's HTTP API. */
export const STANDARD_PORTS = {
  postgres: 5432,
  mysql: 3306,
  mongodb: 27_017,
  redis: 6379,
  smtp: 1025,
  mailbox: 8025,
};
export type ServicePorts = typeof STANDARD_PORTS;

/** The mail sink answers on these as well. */
export const OTHER_SMTP_PORTS = [25, 587];

/** The service whose standard port this is. */
export const serviceAt = (port: number): ServiceName | undefined =>
  OTHER_SMTP_PORTS.includes(port) || port === STANDARD_PORTS.mailbox
    ? 'smtp'
    : SERVICES.find((name) => STANDARD_PORTS[name] === port);

export const portNamesOf = (services: ServiceName[] = []): (keyof ServicePorts)[] =>
  services.includes('smtp') ? [...services, 'mailbox'] : services;

/** The databases that a check can ask the lab to kill. */
export const DATABASES: ServiceName[] = ['postgres', 'mysql', 'mongodb'];

/** An item of the list that `GET $MAILBOX_URL/messages` returns. */
export interface MailMessage {
  to: string[];
  from: string;
  subject: string;
  text: string;
  html: string;
}
